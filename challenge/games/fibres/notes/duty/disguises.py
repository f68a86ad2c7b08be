"""What is done to a line once it has its words. A line is a list of pieces, so that each can still be quoted."""

# ruff: noqa: RUF001 (Chinese has its own punctuation)

from __future__ import annotations

import re
from collections.abc import Sequence
from random import Random
from string import ascii_lowercase, ascii_uppercase

from ..wording import FULL_WIDTH

TRADITIONAL_SHARE, FULL_WIDTH_SHARE, ZERO_WIDTH_SHARE = 0.3, 0.15, 0.1  # of the lines
EMOTICON_SHARE, INSIDE_TIME_SHARE = 0.45, 0.06
ZERO_WIDTH_MARKS = "\u200b\u200c\u200d\u2060"
_PAIRS = (
    "导導 机機 组組 动動 报報 时時 间間 点點 后後 这這 个個 来來 说說 记記 错錯 对對 为為 准準 确確 认認 听聽 没沒 "
    "还還 迟遲 顺順 场場 灯燈 镜鏡 盖蓋 测測 试試 结結 废廢 数數 据據 误誤 检檢 换換 维維 护護 关關 顶頂 圆圓 电電 "
    "风風 云雲 东東 边邊 带帶 预預 长長 气氣 阴陰 钟鐘 两兩 周週 号號 里裡 开開 计計 划劃 单單 样樣 应應 该該 调調 "
    "复復 线線 装裝 们們 会會 过過 现現 发發 给給 请請 写寫 话話 问問 题題 别別 从從 与與 当當 万萬 无無 响響 楼樓 "
    "实實 际際 传傳 闻聞 销銷 变變 压壓 镀鍍 轨軌 观觀 台臺 务務 员員 师師 厂廠 级級 设設 备備 续續 暂暫 紧緊 灭滅 "
    "闭閉 区區 挡擋 轮輪 达達 颗顆 图圖 净淨 稳穩 宁寧 视視 刚剛 纤纖 仪儀 谱譜 临臨 办辦 处處 许許 难難"
)
TRADITIONAL = str.maketrans({pair[0]: pair[1] for pair in _PAIRS.split()})
_MORSE = dict(
    zip(
        "0123456789/-THINOK",
        "----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----. -..-. -....- - .... .. -. --- -.-".split(),  # noqa: SIM905
    )
)


def caesar(text: str, shift: int) -> str:
    shift %= 26
    shifted = "".join(letters[shift:] + letters[:shift] for letters in (ascii_lowercase, ascii_uppercase))
    return text.translate(str.maketrans(ascii_lowercase + ascii_uppercase, shifted))


def morse(text: str, dot: str, dash: str) -> str:
    words = (" ".join(_MORSE[sign] for sign in word) for word in text.split())
    return " / ".join(words).translate({ord("."): dot, ord("-"): dash})


def disguised(rng: Random, pieces: list[str], language: str, emoticons: Sequence[str]) -> tuple[list[str], list[str]]:
    """The pieces, and the names of what was done to them."""
    before, names = pieces, []

    def note(name: str) -> None:
        nonlocal before
        names.extend([name] * (pieces != before))
        before = pieces

    if language == "zh" and rng.random() < TRADITIONAL_SHARE:
        share = rng.choice((0.5, 1.0))
        pieces = ["".join(c.translate(TRADITIONAL) if rng.random() < share else c for c in each) for each in pieces]
        note("traditional")
    if rng.random() < INSIDE_TIME_SHARE:
        pieces = _inserted(rng, pieces, r"(?<=\d[:点點時])(?=\d)", rng.choice(emoticons))
        note("emoticon_in_time")
    elif rng.random() < EMOTICON_SHARE:
        pieces = _inserted(rng, pieces, r"(?<=[，。：；、])|(?<=[,.] )", rng.choice(emoticons))
        note("emoticon")
    if language != "en" and rng.random() < FULL_WIDTH_SHARE:
        pieces = [piece.translate({**FULL_WIDTH, ord("/"): "／"}) for piece in pieces]
        note("full_width")
    if rng.random() < ZERO_WIDTH_SHARE:
        for _ in range(rng.randint(2, 6)):
            pieces = _inserted(rng, pieces, r"(?<=\w)", rng.choice(ZERO_WIDTH_MARKS))
        note("zero_width")
    return pieces, names


def _inserted(rng: Random, pieces: list[str], place_pattern: str, text: str) -> list[str]:
    places = [(index, found.start()) for index, each in enumerate(pieces) for found in re.finditer(place_pattern, each)]
    if not places:
        return pieces
    index, at = rng.choice(places)
    return [*pieces[:index], pieces[index][:at] + text + pieces[index][at:], *pieces[index + 1 :]]
