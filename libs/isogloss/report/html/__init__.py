"""The reports, each one HTML file that fetches nothing."""
