"""Time five rewrites against t5-small writing one, warm and on one core.

python benchmarks/headlines.py --data DATA
"""

import argparse
import os
import statistics
from random import Random

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1", "TRANSFORMERS_VERBOSITY": "error"}

import torch
import transformers
from processes import timed

import rimshot
from rimshot.training.datasets.files import data_folder
from rimshot.training.datasets.headlines import fresh_news

PEER = "google-t5/t5-small"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data")
    news = Random(1).sample(fresh_news(data_folder(parser.parse_args().data)), 110)
    torch.set_num_threads(1)
    tokenizer, model = (
        transformers.AutoTokenizer.from_pretrained(PEER),
        transformers.T5ForConditionalGeneration.from_pretrained(PEER),
    )

    def by_t5(headline):
        """A rewrite is as long as its headline, whatever a model was trained to write."""
        inputs = tokenizer(headline, return_tensors="pt")
        length = inputs["input_ids"].shape[1]
        return model.generate(**inputs, min_new_tokens=length, max_new_tokens=length)

    systems = {
        "t5-small, one greedy rewrite": by_t5,
        "`rewrite`, five": lambda text: rimshot.rewrite(text, allow_tragic=True),
    }
    print("| System | Mean ms | Slowest ms | Ratio |\n|---|---|---|---|")
    slowest = None
    for name, rewrite in systems.items():
        times = [1000 * timed(lambda: rewrite(headline))[0] for headline in news][10:]  # noqa: B023
        slowest = slowest or statistics.mean(times)
        print(f"| {name} | {statistics.mean(times):.0f} | {max(times):.0f} | {slowest / statistics.mean(times):.1f}× |")


if __name__ == "__main__":
    main()
