"""What an answer says of two pictures."""
