"""A sentence encoder in process, through ONNX Runtime. Everything here blocks, so it runs in a thread."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

MAX_TOKENS = 256


class Encoder:
    def __init__(self, tokenizer_file: Path, model_file: Path) -> None:
        tokenizer = Tokenizer.from_file(str(tokenizer_file))
        tokenizer.enable_truncation(MAX_TOKENS)
        tokenizer.enable_padding(pad_id=tokenizer.padding["pad_id"] if tokenizer.padding else 0)
        self._tokenizer = tokenizer
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # It would write to the terminal.
        options.enable_cpu_mem_arena = False  # It would keep what the largest batch needed, for good.
        # Idle threads that spin take the cores from the chat model.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(str(model_file), options, providers=["CPUExecutionProvider"])
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row a text, not yet of unit length."""
        encodings = self._tokenizer.encode_batch(list(texts))
        ids = np.array([encoding.ids for encoding in encodings], dtype=np.int64)
        mask = np.array([encoding.attention_mask for encoding in encodings], dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        [vectors] = self._session.run([self._output], {one.name: known[one.name] for one in self._session.get_inputs()})
        if vectors.ndim == 3:
            vectors = (vectors * mask[:, :, None]).sum(axis=1)  # The mean, but for a length that is divided out later.
        return np.asarray(vectors, dtype=np.float32)
