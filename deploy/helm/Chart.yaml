apiVersion: v2
name: joulebook
description: A warehouse for LLM-serving benchmarks and energy, and its agent for each node
type: application
version: 0.1.0
appVersion: "0.1.0"
