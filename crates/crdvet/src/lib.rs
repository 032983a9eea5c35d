//! Offline auditor and test harness for Kubernetes CRDs and OpenAPI documents.
