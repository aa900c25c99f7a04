"""What an answer says of one picture."""
