"""Speed, memory and calibration, measured against peers: `python -m benchmarks`."""
