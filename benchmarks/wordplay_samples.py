"""Print the invented jokes and puns that the figures' model-labelled rows were read from."""

from random import Random

import rimshot
from rimshot.language.lists import first_names

TOPICS = "food animals weather music sports school travel ocean garden clothes"
NOUNS = """
    apple bag ball bed bike bird boat book bottle box cake car chair cheese clock coat cup door egg fish flower fork hat
    horse house key lamp lemon milk moon paper pencil phone pillow plant rain ring river road shirt sock soup spoon star
    sun table tea train wall window
"""

if __name__ == "__main__":
    jokes = [joke for name in first_names()[:200] for joke in rimshot.tell_knock_knock(name)]
    for joke in Random(0).sample(jokes, 100):
        print(f"{joke.punchline} ({joke.reading})")
    for topic in TOPICS.split():
        print(f"{topic}:", " | ".join(joke.punchline for joke in rimshot.tell_knock_knock(topic=topic, n=10)))
    for noun in NOUNS.split():
        print(f"{noun}:", " | ".join(pun.text for pun in rimshot.tell_pun(noun, 3)))
