"""One-machine mode: mongod and process supervision."""
