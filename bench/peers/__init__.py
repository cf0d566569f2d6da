"""The workloads of compare.py, as other libraries solve them."""
