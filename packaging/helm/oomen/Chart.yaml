apiVersion: v2
name: oomen
description: The collector of oomen, a flight recorder for JVM memory, with its alert rules and dashboard
type: application
version: 0.1.0
appVersion: 0.1.0
