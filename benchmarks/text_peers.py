"""What a team would write without Rimshot, file to file on all cores. `detect.py` runs these."""

import csv
import os
import sys

MINILM = "Xenova/all-MiniLM-L6-v2"
os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1", "TRANSFORMERS_VERBOSITY": "error"}


def prepare(graph):
    from huggingface_hub import hf_hub_download
    from onnxruntime.quantization import quantize_dynamic

    quantize_dynamic(hf_hub_download(MINILM, "onnx/model.onnx"), graph, per_channel=True, reduce_range=True)
    hf_hub_download(MINILM, "tokenizer.json")
    pipeline([("warm", "up")])


def pipeline(pairs, batch_size=1):
    import transformers

    classify = transformers.pipeline(
        "text-classification", "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    )
    rows = [{"text": text, "text_pair": title} for text, title in pairs]
    return [result["score"] for result in classify(rows, batch_size=batch_size)]


def int8(pairs, graph):
    from concurrent.futures import ThreadPoolExecutor

    import numpy as np
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    from rimshot.system import core_count

    tokenizer = Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json", local_files_only=True))
    tokenizer.no_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, options)

    def score(row):
        inputs = {"input_ids": row.ids, "attention_mask": row.attention_mask, "token_type_ids": row.type_ids}
        return session.run(None, {name: np.array([values]) for name, values in inputs.items()})[0].mean()

    with ThreadPoolExecutor(core_count()) as threads:
        return list(threads.map(score, tokenizer.encode_batch(pairs)))


def file_to_file(peer, source, target, *arguments):
    with open(source, newline="", encoding="utf-8") as file:  # noqa: PTH123
        header, *rows = csv.reader(file)
    scores = peer([(text, title) for _, text, title in rows], *arguments)
    with open(target, "w", newline="", encoding="utf-8") as file:  # noqa: PTH123
        csv.writer(file).writerows(
            [*row, score] for row, score in zip([header, *rows], ["score", *scores], strict=True)
        )


if __name__ == "__main__":
    if sys.argv[1] == "prepare":
        prepare(sys.argv[2])
    else:
        file_to_file(
            {"pipeline": pipeline, "batched": lambda pairs: pipeline(pairs, 32), "int8": int8}[sys.argv[1]],
            *sys.argv[2:],
        )
