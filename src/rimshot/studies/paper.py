"""The figures that Purandare & Litman 2006 report for Friends."""

TURNS = 1629
HUMOROUS = 714
# Table 2: turns, and humorous turns.
GENDERS = {"male": (685, 347), "female": (672, 268)}

# Tables 3, 5 and 6: the mean of humorous turns, the mean of the others, and whether they differ at 0.05.
MEANS = {
    "all": {
        "f0_mean": (206.9, 208.9, False),
        "f0_max": (299.8, 293.5, True),
        "f0_min": (121.1, 128.6, True),
        "f0_range": (178.7, 164.9, True),
        "f0_std": (41.5, 41.1, False),
        "rms_mean": (58.3, 57.2, True),
        "rms_max": (76.4, 75.0, True),
        "rms_min": (44.2, 44.6, True),
        "rms_range": (32.16, 30.4, True),
        "rms_std": (7.8, 7.5, True),
        "duration": (3.18, 2.66, True),
        "internal_silence": (0.452, 0.503, True),
        "tempo": (3.21, 3.03, True),
        "words": (10.28, 7.97, True),
    },
    "male": {
        "f0_mean": (188.14, 176.43, True),
        "f0_max": (276.94, 251.7, True),
        "f0_min": (114.54, 113.56, False),
        "f0_range": (162.4, 138.14, True),
        "f0_std": (37.83, 34.27, True),
        "rms_mean": (57.86, 56.4, True),
        "rms_max": (75.5, 74.21, True),
        "rms_min": (44.04, 44.12, False),
        "rms_range": (31.46, 30.09, True),
        "rms_std": (7.64, 7.31, True),
        "duration": (3.1, 2.57, True),
        "internal_silence": (0.44, 0.5, True),
        "tempo": (3.33, 3.1, True),
        "words": (10.27, 8.1, True),
    },
    "female": {
        "f0_mean": (235.79, 238.75, False),
        "f0_max": (336.15, 331.14, True),
        "f0_min": (133.63, 143.14, True),
        "f0_range": (202.5, 188.0, True),
        "f0_std": (46.33, 46.6, False),
        "rms_mean": (58.44, 57.64, True),
        "rms_max": (77.33, 75.57, True),
        "rms_min": (44.08, 44.74, True),
        "rms_range": (33.24, 30.83, True),
        "rms_std": (8.18, 7.59, True),
        "duration": (3.35, 2.8, True),
        "internal_silence": (0.47, 0.51, True),
        "tempo": (3.1, 3.1, False),
        "words": (10.66, 8.25, True),
    },
}

# Tables 4 and 7: whether humor, the factor and their interaction are significant.
ANOVA = {
    "gender": {
        "f0_mean": "NYN",
        "f0_max": "YYY",
        "f0_min": "YYY",
        "f0_range": "YYN",
        "f0_std": "NYY",
        "rms_mean": "YYN",
        "rms_max": "YYN",
        "rms_min": "YYN",
        "rms_range": "YYN",
        "rms_std": "YYN",
        "duration": "YYN",
        "internal_silence": "YNN",
        "tempo": "YNN",
        "words": "YYN",
    },
    "speaker": {
        "f0_mean": "NYY",
        "f0_max": "YYY",
        "f0_min": "NYY",
        "f0_range": "YYN",
        "f0_std": "NYN",
        "rms_mean": "NYN",
        "rms_max": "YYN",
        "rms_min": "YYN",
        "rms_range": "YYN",
        "rms_std": "YYN",
        "duration": "YYN",
        "internal_silence": "YYN",
        "tempo": "NYN",
        "words": "YYN",
    },
}

# Tables 8 and 9: the accuracy, and the majority baseline.
ACCURACY = {
    "lexical": (0.6114, 0.562),
    "lexical+speaker": (0.635, 0.562),
    "prosody": (0.6, 0.562),
    "prosody+speaker": (0.638, 0.562),
    "lexical+prosody": (0.626, 0.562),
    "all": (0.64, 0.562),
    "male": (0.6463, 0.506),
    "female": (0.648, 0.601),
}
