"""What `veridical check` reads, prints and writes."""
