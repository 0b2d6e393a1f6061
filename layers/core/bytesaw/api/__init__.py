"""The pull API: Stedi's routes over a store. It only reads."""
