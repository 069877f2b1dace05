"""MongoDB repositories, migrations and vectors."""
