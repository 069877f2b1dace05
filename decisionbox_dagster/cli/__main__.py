from decisionbox_dagster.cli.main import main

main()
