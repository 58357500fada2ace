"""`readStream` and `writeStream`. src/warehouse/streams chooses each batch, and a thread here gives it to the sink.

sources (a stream's frames) → commands (the Connect calls) → query (its thread) → sinks
"""
