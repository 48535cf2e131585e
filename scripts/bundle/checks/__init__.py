"""What the bundle's `check` runs."""
