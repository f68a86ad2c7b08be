"""The wordings of the bundled cards and of tuning seeds. All are model-written, and the staff in them are fictional."""

# ruff: noqa: RUF001, E501 (Chinese has its own punctuation, and a sentence stays on one line)

from .phrasebook import Names, Phrasebook, Sentences

_SENTENCES: Sentences = {
    "legend": (
        "新来的先看这条，本子里的说法：「{code_rain}」指全天有雨、圆顶不开；「{code_thin}」指薄云，不耽误拍；「{code_wind}」指那个方位风太大、要封；「{code_thick}」指云厚得没法拍。英文条目都做凯撒移位，写的那天是几号就移几位，数字照旧。钟点有时用唱名写：do=1 re=2 mi=3 fa=4 sol=5 la=6 si=7，高音do=8，高音re=9，休止=0。",
    ),
    "job": (
        "工程组排了活：{when} 拆装{camera}。装回去以后拍的都不能用，一到点就{report}。",
        "{camera}的检修定在 {when}，从那一刻起效率会垮掉，别赖天气，直接{report}。",
        "记一下，{date}，{camera}要重新接线，{clock} 左右动手。不{report}它自己不会好。",
        "白班留话：{when} 上下有人来调{camera}，调完通光量会掉一大截，记得{report}。",
        "{when}，{camera}，工程组。老样子，到时候{report}，早了不算。",
        "这条是昨天写的，今天才贴上来：{night_from_yesterday} {clock} 工程组要动{camera}，届时{report}。",
        "工程组那边敲定了一个时间，{when}……\n我替他说完：那个点要动{camera}，动了就得{report}。",
        "厂家的人按他们的钟约的，{elsewhere} 上来弄{camera}，弄完数据就坏了，要{report}。",
        "{when}に{camera}の調整が入ります。以降のデータは使い物にならないので、その時点で{report}をお願いします。",
        "Engineering will open up the {camera} on {dated}. Frames are worthless from then on, so {report} right at that time.",
    ),
    "job_again": (
        "怕有人漏看，重复一次：{camera}，{when}。",
        "给远程的同事换算一下，动{camera}是 {elsewhere}。",
        "还是那件事，{elsewhere} 工程组碰{camera}，不是另一次。",
        "{camera}の作業、{when}からです。始まったらすぐ{report}を。",
        "念のため：{elsewhere}に{camera}をいじります。直すには{report}が必要です。",
        "Reminder: the crew touches the {camera} {when}. Nothing recovers until you {report}.",
        "For remote staff: {camera} work starts {elsewhere}.",
    ),
    "job_roughly": (
        "{camera}那件事，差不多 {other} 吧，反正就那一次。",
        "{camera}の件は{other}ごろと聞いています。同じ作業です。",
    ),
    "job_unsure": (
        "?……{camera}好像是 {dated} 要动？……我凭印象写的，不保准。",
        "?那个……工程组大概 {dated} 来弄{camera}吧……应该是……",
        "?{camera}の作業は……たぶん{dated}、だったような……。",
    ),
    "job_corrected": (
        "{third}写的 {other} 有误，{camera}实际是 {dated} 动，按这条来。",
        "对过工单了：{camera}是 {dated}，不是 {other}。{third}你再看仔细点。",
        "更正，{other} 那个时间作废，动{camera}改记 {dated}。",
        "訂正します。{camera}の作業は{other}ではなく、{dated}です。",
        "Correction: {other} is wrong. The {camera} job is {dated}.",
    ),
    "job_postponed": (
        "本来 {other} 要动{camera}，人手不够，往后推{length}。到新的点再{report}。",
        "{other} 的{camera}检修延后{length}，原来那个点什么都不会发生。",
        "备件还在路上，{camera}比原计划的 {other} 晚{length}开工。",
        "{other}に予定していた{camera}の作業は、{length}遅れになりました。",
        "The {camera} job planned for {other} is put back by {length}. Do not {report} at the old time.",
    ),
    "job_if_dry": (
        "{camera}约在 {dated}。不过如果{dated_night}有雨，就往后挪一天，钟点不变。",
        "{dated} 动{camera}，前提是不下雨；{dated_night}一下雨就改到第二天同一时刻。",
        "{camera}の作業は{dated}。ただし{dated_night}が雨なら翌日の同じ時刻に延期です。",
    ),
    "rained": (
        "{dated_night}确实下了雨，前面说的那件事照约定挪一天。",
        "补记：{dated_night}有雨，所以延到次日。",
        "{dated_night}は雨でした。例の作業は一日延期です。",
    ),
    "no_rain": ("{dated_night}没下雨，不用挪，照原定时间。", "{dated_night}は雨が降らなかったので、予定どおりです。"),
    "job_after_test": (
        "{dated_night}，{ordinal}段{lamp}收工之后再过{length}，工程组接着动{camera}。到那时才{report}，测试期间别报。",
        "{camera}的活排在{dated_night}：从{ordinal}轮{lamp}结束算起，{length}后开始。",
        "{dated_night}、{ordinal}の{lamp}が終わってから{length}後に{camera}の作業に入ります。",
        "On {dated_night}, the crew starts on the {camera} {length} after the {ordinal} {lamp} is over. That is when to {report}.",
    ),
    "job_earlier": (
        "{date} 也要动一回{camera}，钟点比 {other_date} 那回提前{length}。",
        "{date} 夜里还有一次{camera}检修，看钟的话，比 {other_date} 的那次早{length}，照样{report}。",
        "The {camera} job on {date} is {length} earlier by the clock than the one on {other_date}.",
    ),
    "job_later": (
        "{date} 也要动一回{camera}，钟点比 {other_date} 那回晚{length}。",
        "{date}の{camera}の作業は、{other_date}の回より時刻が{length}遅くなります。",
    ),
    "job_cancelled": (
        "{dated} 的{camera}检修撤销了，那个点不要{report}。",
        "工程组来不了，{dated} 不动{camera}了，划掉。",
        "{dated}の{camera}の作業は中止になりました。",
        "The {camera} job of {dated} is called off. No need to {report}.",
    ),
    "job_rumour": (
        "食堂里有人传 {when} 要动{camera}，没见工单，别照这个{report}。",
        "?……听司机说 {when} 可能还要弄{camera}？……没人证实。",
        "{when}に{camera}を触るという噂がありますが、未確認です。",
    ),
    "lamp_tests": (
        "{night}做{lamp}，一共 {count} 段：{windows}。这期间拍到的全没用，但机器没坏，别{report}。",
        "{lamp}的安排，{night}：{windows}。计数会掉到几乎为零，属于正常，{report}要算误报。",
        "{night} {windows} 镜盖要合上做{lamp}，等它过去就行。",
        "{night}有 {count} 段时间要让出来：{windows}……\n……是{lamp}，不是故障，不用{report}。",
        "{night}は{lamp}が{count}回あります：{windows}。真っ暗になりますが故障ではないので、{report}は不要です。",
        "There are {count} {lamp} windows on {dated_night}: {windows}. Frames go black, but nothing is broken; do not {report}.",
    ),
    "stop": (
        "{night} {windows} 圆顶轨道上油，{stop}。",
        "{span} {stop}，要给主镜除尘，这段别排目标。",
        "{night}整个换掉{camera}，{windows} {stop}，换完就是好的，不用{report}。",
        "发电机保养，{when} 起{stop}，历时{duration}。",
        "{night}、{windows}は冷却系の点検のため{stop}します。",
        "{night}は{camera}を丸ごと交換するので、{windows}は{stop}です。",
        "{stop} for a shutter inspection, {span}.",
    ),
    "long_stop": (
        "主镜要拆下来镀膜：{dated_night}开始{stop}，一直到 {end_date} 早上。",
        "配电房改造，从{dated_night}起连着{stop}，{end_date} 天亮以后才复工。",
        "{dated_night}から{end_date}の朝まで、ドーム改修のため{stop}します。",
    ),
    "long_stop_unsure": ("?……要大修了，好像从{dated_night}起{stop}，到 {end_date} 早上？……日子我可能记混了。",),
    "long_stop_corrected": ("{third}把大修的日子记晚了一天：{dated_night}就开始{stop}，{end_date} 早上结束。看这条。",),
    "stop_tonight": ("大修还没完，今晚照旧{stop}。", "今夜も引き続き{stop}です。"),
    "drop": (
        "从 {ago} 起，{throughput}只有平时的 {tenths} 成，一直没缓过来。全天相机里一丝云都没有，是设备的毛病，赶紧{report}。",
        "{ago} 前后{throughput}突然跌到 {percent}% 上下，至今趴着不动。天很干净，星像也正常，请{report}。",
        "天好得很，{throughput}却在 {ago} 掉了一个台阶，到现在也没恢复。该{report}了。",
        "{ago}ごろから{throughput}が{tenths}割ほどに落ちたまま戻りません。空は快晴なので、{report}をお願いします。",
        "Since {ago} the {throughput} has sat at {percent}% and has not come back. The sky is clear, so {report} now.",
    ),
    "drop_dialogue": (
        "?……{ago} 那会儿{throughput}矮了一截……会不会是起云了？\n哪来的云，我刚出去看过。到现在都没回来，就是机器，{report}。",
        "{throughput}怎么这么低？\n?……从 {ago} 开始就这样了……一直没变……\n云图是空的，那就不是天。马上{report}。",
    ),
    "drop_after_earthquake": (
        "?{other_ago} 地震了，灯都在摇……之后{throughput}就低了……都是震的吧？\n不全是。{ago} 它又自己陡降了一次，这一下跟地震对不上。\n结论：地震那部分等它慢慢恢复；第二次下跌要{report}。",
    ),
    "earthquake": (
        "?{ago} 震了一下，架子上的书都倒了……{throughput}也跟着低了……要{report}吗？\n不用。震后都这样，过几晚自己会回来，设备没坏。",
        "{ago} 有一次小地震，{throughput}会偏低几天，逐晚好转，不必{report}。",
    ),
    "cloud_passed": (
        "{ago} {throughput}掉得厉害，是不是又坏了？\n?……我翻了云图，那阵正好过了一片云……云走了就恢复了。\n好，虚惊一场。",
        "{ago} 那次{throughput}下跌是过路的云，后来自己回来了，不要{report}。",
    ),
    "wind": (
        "{span}，{range}一侧阵风超限，那一片封掉，高低都不能指。",
        "{span}，{range}方向，{code_wind}。",
        "?……{span}……\n他想说的是：{range}那边风太大，要封。",
        "{span}は強風のため、{range}の方角は閉鎖します。",
        "High wind shuts the {range} side of the sky, {span}.",
    ),
    "launch": (
        "发射场来函：{span} 有火箭升空，{range}方向 {altitude} 度以下禁止观测。",
        "Rocket launch {span}: keep out of the {range} sector below {altitude} degrees.",
    ),
    "hill": (
        "{direction}面的山脊量过了，最高挡到 {altitude} 度，再高就没事。",
        "{direction}方向有山，天顶距在 {zenith}° 以内就挡不着。",
        "{direction}の尾根は高度{altitude}度までです。それより上は見えます。",
    ),
    "hill_corrected": (
        "?{direction}边那道山梁……得有 {number} 度吧？……我猜的。\n没那么高。{direction}边拿星标定过，是 {altitude} 度。",
    ),
    "thick_cloud": ("{span} 满天厚云，基本拍不到东西，那是天气，别{report}。", "{span}，{code_thick}。"),
    "alert": (
        "暂现源警报，位置 RA {ra} Dec {dec} 附近。误差圈里有我们 {size} 个目标，{end_clock} 之前完成其中 {number} 个就算数。",
        "引力波候选体，天区在 RA {ra}、Dec {dec} 一带，列了 {size} 个源，至少要 {number} 个，{end_clock} 截止。\n?……来得及吗……那边要是起风就悬了……",
    ),
    "weather": (
        "{span}，{range}有些高云，不影响，接着拍。",
        "?……预报上写 {span} {range}有轻霾……大概没关系吧……",
        "中期预报：{span} 有阵雨，可能要合圆顶，到时候看。",
        "?……{span}……\n他那句没写完：{range}一带有点薄云，能拍。",
        "{span}、{range}に薄雲の予報。観測には支障ありません。",
        "Thin cirrus to the {range}, {span}. Carry on as usual.",
    ),
    "weather_code": (
        "{span}，{range}方向，{code_thin}。",
        "?……{span}，{code_rain}。",
        "{span}……\n说的是{range}那边，{code_thin}。",
    ),
    "grade": (
        "{dated_night}的评级是一般。",
        "预报给{dated_night}打的分不高，要紧的目标另找一晚。",
        "?……{dated_night}……预报说还不错……吧。",
        "{dated_night}はまずまずの空になりそうです。",
    ),
    "morse": ("?（电码作业）{morse}",),
    "temperature": (
        "{dated_night}最低 -{figure}°C，上圆顶多穿点。",
        "{dated_night}は湿度が{figure}%まで下がる見込みです。",
    ),
    "neighbour": (
        "对面山头的台站 {span} {stop}，是他们的望远镜，与我们无关。",
        "邻站 {when} 要修他们的{camera}，来借扳手，不是我们这台。",
        "隣の天文台は{dated_night}に{stop}するそうです。うちは通常どおり。",
    ),
    "motor": (
        "方位电机这几天有异响，暂时不碍事。哪天{throughput}真掉了再{report}。",
        "?{camera}的温度……有点不稳……现在还没事……",
    ),
    "stop_rumour": (
        "有传言说 {span} 要{stop}，我没收到通知，先照常排。",
        "?……好像{dated_night}要{stop}？……只是听人说的……",
    ),
    "camera_chat": (
        "{camera}的说明书放在 {figure} 号柜，{when} 的例会上要用。",
        "{camera}昨天查过，一切正常，不需要{report}。",
        "{lamp}用的备用灯泡 {date} 到货，谁在谁签收。",
    ),
    "small_talk": (
        "{when} 控制室有夜宵，晚了就没了。",
        "下山的班车改到 {clock} 发车。",
        "Whoever borrowed the torch: please return it by {dated}.",
    ),
}
_NAMES: Names = {
    "camera": {
        "zh": ("导星相机", "导星相机", "导星相机", "导星 CCD"),
        "ja": ("ガイドカメラ", "ガイダーカメラ"),
        "en": ("guider camera", "guide camera"),
    },
    "lamp": {
        "zh": ("平场灯测试", "平场灯和镜盖测试", "定标灯测试"),
        "ja": ("フラットランプ試験", "フラット光源のテスト"),
        "en": ("flat-lamp test", "lamp test"),
    },
    "report": {
        "zh": ("报修", "报修", "报故障", "提单"),
        "ja": ("故障報告",),
        "en": ("report the fault", "file a fault report"),
    },
    "stop": {"zh": ("停机", "停机", "暂停观测"), "ja": ("停止", "運用停止"), "en": ("Shutdown", "No observing")},
    "throughput": {"zh": ("吞吐量", "计数", "整机效率"), "ja": ("スループット",), "en": ("throughput",)},
}

_OTHER_SENTENCES: Sentences = {
    "legend": (
        _SENTENCES["legend"][0]
        + "\n另外，从本季起改用新台账。「小眼睛」「AG-2」都是盯着星、帮望远镜跟踪的那只镜头，台账上记作 K7；谁碰过它，后面的片子就全毁，得「挂红牌」才有人来救。「照白墙」记作 W3，那几段时间什么也拍不到，但用不着挂牌。「打烊」记作 Z0，就是整台歇着。",
    ),
    "job": (
        "台账 | WO-{ticket} | K7 | {date} | {clock} | 已批",
        "WO-{ticket} 已签字：{camera}，{when}，到场两人。",
        "{when} 师傅们要去伺候{camera}，完了就{report}。",
        "Ticket {ticket} / unit K7 / hands on {dated} / approved",
    ),
    "job_again": (
        "抄送总部 | K7 | {elsewhere} | 同上一单",
        "{camera}の出番は{when}です。",
        "{camera}: {when}, as ticketed.",
    ),
    "lamp_tests": (
        "台账 | W3 ×{count} | {dated_night} | {windows}",
        "{night}轮到{lamp}：{windows}。",
        "Roster W3, {dated_night}: {windows}",
    ),
    "stop": ("台账 | Z0 | {dated_night} | {windows}", "{span} 咱们{stop}。"),
    "drop": ("{throughput}打 {ago} 起就只剩 {tenths} 分饱，外头星星亮得很，{report}吧。",),
}
_OTHER_NAMES: Names = {
    "camera": {"zh": ("小眼睛", "AG-2"), "ja": ("AG-2",), "en": ("AG-2",)},
    "lamp": {"zh": ("照白墙",), "ja": ("W3",), "en": ("W3 slot",)},
    "report": {"zh": ("挂红牌",), "ja": ("赤札",), "en": ("hang the red tag",)},
    "stop": {"zh": ("打烊",), "ja": ("店じまい",), "en": ("Z0",)},
    "throughput": {"zh": ("收成",), "ja": ("取れ高",), "en": ("harvest",)},
}

PHRASEBOOK = Phrasebook(
    _SENTENCES,
    _NAMES,
    speakers=("老周", "阿岚", "小孟", "佐藤", "大刘", "Mira"),
    code_phrases=("冰箱又空了", "猫上房了", "电梯在保养", "茶叶受潮了", "拖鞋不见了", "食堂改吃面"),
    emoticons=(
        "(^o^)",
        "(>_<)",
        "(=_=)",
        "(T_T)",
        "(・ω・)",
        "(￣ー￣)",
        "(｡•̀ᴗ-)✧",
        "╮(╯_╰)╭",
        "(o_O)",
        "orz",
        "(¯﹃¯)",
    ),
    asides=("（对讲机在 3 频道）", "（泡面还剩 12 包）", "（钥匙挂在 2 楼 05 室）", "（今天走了 8000 步）"),
    cipher_hints=("（凯撒，移 {shift} 位）", "（照例加密）", "（シーザー式、{shift} ずらし）"),
    morse_signs=(("·", "—"), ("滴", "嗒"), ("☆", "★"), ("o", "O")),
    other_sentences=_OTHER_SENTENCES,
    other_names=_OTHER_NAMES,
)
