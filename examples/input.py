"""Preparing each frame takes far longer than the model. The cure crops first, and stays in float32.

phaselens record -- python input.py VIDEO [--cured]
"""

import sys

import cv2
import numpy as np

MEAN, STD = np.array([0.406, 0.456, 0.485]), np.array([0.225, 0.224, 0.229])


def preprocess(frame: cv2.typing.MatLike) -> cv2.typing.MatLike:
    resized = cv2.resize(frame, (1280, 720), interpolation=cv2.INTER_LANCZOS4)
    cropped = resized[:, 280:1000].astype(np.float64)
    normalised: cv2.typing.MatLike = (cropped / 255 - MEAN) / STD
    return normalised


def preprocess_cured(frame: cv2.typing.MatLike) -> cv2.typing.MatLike:
    margin = frame.shape[1] * 280 // 1280
    resized = cv2.resize(frame[:, margin:-margin], (720, 720))
    return cv2.transform(resized.astype(np.float32), np.c_[np.diag(1 / 255 / STD), -MEAN / STD])


video = cv2.VideoCapture(sys.argv[1])
prepare = preprocess_cured if "--cured" in sys.argv else preprocess
scores = []
while True:
    has_frame, frame = video.read()
    if not has_frame:
        break
    scores.append(float(prepare(frame)[::16, ::16].mean()))
print(f"{len(scores)} frames, mean score {np.mean(scores):.1f}")
