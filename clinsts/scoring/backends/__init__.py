"""Run cross-encoders: in int8 on a CPU, and in half precision on a GPU."""
