"""Measures regions of a program and records what they cost. profscope does the analysis."""
