"""What `veridical doctor` tries."""
