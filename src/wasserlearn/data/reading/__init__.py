"""Files to samples. Start at ``images.py``, ``documents.py`` or ``word_vectors.py``."""
