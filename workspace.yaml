load_from:
  - python_module:
      module_name: decisionbox_dagster.definitions
      location_name: decisionbox
