"""A real speech model for tests: `openai/whisper-tiny`, written out for CTranslate2 with no need of PyTorch.

`python -m tests.whisper` prints its folder, and makes it first if need be.
"""

import json
import tempfile
from pathlib import Path

import numpy as np

REPOSITORY = "openai/whisper-tiny"


def read_weights(path):
    """safetensors: the header's length, the header, then the tensors."""
    content = Path(path).read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    weights = {}
    for name, about in json.loads(content[8:start]).items():
        if name != "__metadata__":
            first, last = about["data_offsets"]
            values = np.frombuffer(content[start + first : start + last], np.float32)
            weights[name.removeprefix("model.")] = values.reshape(about["shape"]).copy()
    return weights


def specified(weights, config):
    from ctranslate2.specs import WhisperSpec

    def linear(target, *names):
        target.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        none = np.zeros(config["d_model"], np.float32)
        target.bias = np.concatenate([weights.get(f"{name}.bias", none) for name in names])

    def norm(target, name):
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(target, name, groups):
        norm(target.layer_norm, f"{name}_layer_norm")
        for fused, group in zip(target.linear, [*groups, ["out"]], strict=True):
            linear(fused, *(f"{name}.{part}_proj" for part in group))

    sides = ("encoder", "decoder")
    spec = WhisperSpec(*(config[f"{side}_{count}"] for side in sides for count in ("layers", "attention_heads")))
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    for side in sides:
        stack = getattr(spec, side)
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", ["qkv"])
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", ["q", "kv"])
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
    return spec


def convert(folder):
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    config, decoding = (
        json.loads(Path(hf_hub_download(REPOSITORY, name)).read_text())
        for name in ("config.json", "generation_config.json")
    )
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    spec = specified(read_weights(hf_hub_download(REPOSITORY, "model.safetensors")), config)
    spec.register_vocabulary([tokenizer.id_to_token(number) for number in range(config["vocab_size"])])
    spec.config.suppress_ids = decoding["suppress_tokens"]
    spec.config.suppress_ids_begin = decoding["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(decoding["lang_to_id"].values())
    spec.config.alignment_heads = decoding["alignment_heads"]
    spec.validate()
    spec.optimize("int8")
    spec.save(str(folder))
    tokenizer.save(str(folder / "tokenizer.json"))


if __name__ == "__main__":
    from huggingface_hub import cached_assets_path

    import core  # noqa: F401 - It turns telemetry off.

    made = cached_assets_path("penny", "tests") / "whisper-tiny"
    if not made.exists():
        convert(draft := Path(tempfile.mkdtemp(dir=made.parent)))
        draft.rename(made)
    print(made)
