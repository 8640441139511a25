"""Cohorts to try the product on."""
