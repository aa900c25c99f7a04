"""What a chart's bars and curves show, measured against its axes."""
