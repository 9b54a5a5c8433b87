"""Networks from patients."""
