apiVersion: v2
name: cozy-doctor
description: Diagnoses a Cozystack cluster on a schedule and speaks only when something changes
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.25.0-0'
keywords: [cozystack, diagnostics, monitoring]
