"""What runs a study: backtrader, or a loop over the same rules. `choice` picks one."""
