apiVersion: v2
name: decisionbox
description: Looks through a data warehouse unprompted and returns ranked, checked findings and actions.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
