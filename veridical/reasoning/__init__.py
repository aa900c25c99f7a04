"""Words become a question and claims. A `Scene` and claims become judgements."""
