"""From a fault to a finding: its place, its wording, and whether it repeats another."""
