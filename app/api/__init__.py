"""HTTP: parsing requests, guarding routes and describing them. docs/api.md is the manual."""
