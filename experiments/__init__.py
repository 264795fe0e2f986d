"""The papers' experiments, run on the public interface of wasserlearn."""
