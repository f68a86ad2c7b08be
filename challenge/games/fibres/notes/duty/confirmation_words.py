"""The wordings of confirmation seeds, which no reader should be fitted to. Model-written, with fictional staff."""

# ruff: noqa: RUF001, E501 (Chinese has its own punctuation, and a sentence stays on one line)

from .phrasebook import Names, Phrasebook, Sentences

_LEGEND = "本子上的黑话统一一下：「{code_thin}」＝有薄云，可以观测；「{code_wind}」＝该方向大风，关闭；「{code_thick}」＝厚云，观测不了；「{code_rain}」＝下雨，全天关顶。凡是英文都用凯撒密码，位移等于当天的日数，数字不加密。时间要是写成了简谱唱名，就按 do=1 re=2 mi=3 fa=4 sol=5 la=6 si=7，高音do=8，高音re=9，休止=0 来读。"
_SENTENCES: Sentences = {
    "legend": (_LEGEND,),
    "job": (
        "收到工程组的邮件，{camera}将于 {when} 进行调整。调整之后图像全部作废，须在该时刻{report}才能恢复。",
        "{when} 这个点别走开，工程组要对{camera}下手，一下手就{report}。",
        "{camera}又要挨一刀了：{date} 的 {clock}。效率会一落千丈，跟云无关，准点{report}。",
        "排班表上多了一项，{camera}维护，{when} 开始。维护后需要值班员{report}，否则一直是坏的。",
        "（昨天记的，漏发了）{night_from_yesterday} {clock}，{camera}有人来动，动完请{report}。",
        "工程组下一次什么时候碰{camera}？\n{when}。到时别忘了{report}。",
        "总部发来的日程写的是 {elsewhere}，内容是动{camera}，之后的数据要等{report}了才正常。",
        "技術班が{when}から{camera}に手を入れます。放っておくと直らないため、開始時刻に{report}してください。",
        "{camera}のメンテナンス、{dated}に決定。終わっても効率は戻らないから、すぐ{report}だ。",
        "Heads up: {camera} servicing is booked for {when}. It ruins every frame until you {report}.",
    ),
    "job_again": (
        "{camera}的时间再确认一下，是 {when}，没有变。",
        "上面动{camera}那条，折成别的时区是 {elsewhere}。",
        "备忘：{elsewhere}，{camera}作业（同一次）。",
        "繰り返します。{when}、{camera}の作業があります。",
        "海外の皆さんへ：{camera}の作業開始は{elsewhere}です。",
        "Once more, in English: technicians get their hands on the {camera} at {elsewhere}.",
        "Do not forget the {camera} maintenance, {dated}; {report} as it begins.",
    ),
    "job_roughly": ("动{camera}约莫在 {other}，就是通知里那一回。", "The same {camera} work, at roughly {other}."),
    "job_unsure": (
        "?……我记得{camera}是 {dated} 动……也可能不是……",
        "?嗯……{dated}？{camera}……是这个点吧，我没太听清……",
        "?えっと……{camera}は{dated}かな……自信ないです。",
    ),
    "job_corrected": (
        "{third}听岔了，哪是 {other}，通知上白纸黑字写着 {dated} 动{camera}。",
        "动{camera}的正确时间为 {dated}，此前所记的 {other} 系笔误。",
        "别信 {other} 那个说法。{camera}：{dated}。以我这条为准。",
        "{other}というのは間違いで、{camera}の作業は正しくは{dated}です。",
        "Scratch {other}; the right time for the {camera} work is {dated}.",
    ),
    "job_postponed": (
        "工程组堵在山下了，{other} 的{camera}作业顺延{length}，{report}也跟着往后。",
        "{camera}那件事要迟{length}，原先说的是 {other}。",
        "改期通知：{camera}维护（原 {other}）推后{length}进行。",
        "{camera}の作業（当初{other}）は{length}後ろ倒しです。",
        "The crew is running late, so the {other} {camera} work slips by {length}.",
    ),
    "job_if_dry": (
        "暂定 {dated} 动{camera}；{dated_night}若遇降雨，则推迟一天，时刻照旧。",
        "{camera}的活是 {dated}，但得看天：{dated_night}下雨的话就隔天同一个点再来。",
        "{camera} work is set for {dated}; if it rains on {dated_night}, it moves to the same time a day later.",
    ),
    "rained": (
        "{dated_night}的雨到底还是下了，按说好的推一天。",
        "天气记录：{dated_night}，雨。相关作业顺延。",
        "It did rain on {dated_night}, so that slips a day.",
    ),
    "no_rain": ("{dated_night}一滴雨也没有，作业不顺延。", "It stayed dry on {dated_night}, so nothing moves."),
    "job_after_test": (
        "工程组说等{dated_night}的{ordinal}次{lamp}做完，歇{length}，再来动{camera}。{report}要卡在动手的时候。",
        "{dated_night}动{camera}的时刻没写死，是{ordinal}段{lamp}结束后{length}。",
        "{camera}の作業は、{dated_night}の{ordinal}の{lamp}終了の{length}後です。",
        "Wait for the end of the {ordinal} {lamp} on {dated_night}, then add {length}: that is when the {camera} work starts.",
    ),
    "job_earlier": (
        "{camera}在 {date} 另有一次作业，时刻照 {other_date} 那次往前提{length}。",
        "跟 {other_date} 那次比，{date} 动{camera}的钟点要早{length}。",
        "{date}にも{camera}の作業があり、時刻は{other_date}の回より{length}早いです。",
    ),
    "job_later": (
        "跟 {other_date} 那次比，{date} 夜里动{camera}的钟点要迟{length}。",
        "Another {camera} job falls on {date}, at a clock time {length} later than that of {other_date}.",
    ),
    "job_cancelled": (
        "原定 {dated} 的{camera}维护不做了，请勿{report}。",
        "好消息，{camera}逃过一劫，{dated} 那一趟取消。",
        "{dated}に予定されていた{camera}の作業は取りやめです。",
        "Cancelled: the {camera} servicing on {dated}.",
    ),
    "job_rumour": (
        "据说 {when} 还有一次{camera}作业，消息来源不明，等正式通知再说。",
        "?……群里有人讲 {when} 会动{camera}……真的假的……",
        "There is talk of {camera} work {when}, but nobody has confirmed it.",
    ),
    "lamp_tests": (
        "{night}的{lamp}分 {count} 次进行，分别是 {windows}。届时没有星光进来，并非设备损坏，无需{report}。",
        "{windows}，这是{night}{lamp}占用的时段。片子黑了别慌，谁{report}谁吃误报。",
        "定标组借用望远镜做{lamp}，{night}，{windows}，结束后自动恢复。",
        "{night}要做{lamp}，几点来着？\n{windows}。坐着等就好，不是故障。",
        "{lamp}の予定（{night}）：{windows}。この間のデータは捨ててください。{report}はしないこと。",
        "{lamp} schedule for {dated_night}: {windows}. Expect no signal; it is not a fault.",
    ),
    "stop": (
        "因更换制冷剂，{night} {windows} {stop}。",
        "消防演练，{span}，全台{stop}。",
        "新的{camera}到了，{night} {windows} {stop}安装，属于计划内，别{report}。",
        "{when} 开始{stop}{duration}，给天窗换密封条。",
        "電源工事のため、{night}の{windows}は{stop}となります。",
        "{camera}を新品に取り替えます。{night}、{windows}のあいだ{stop}。",
        "The dome stays closed {span} while the crane is in use.",
    ),
    "long_stop": (
        "年度大修的日子定了，{dated_night}至 {end_date} 清晨全程{stop}。",
        "自{dated_night}起望远镜{stop}，更换方位轴承，预计 {end_date} 早晨交还。",
        "主鏡の再蒸着にともない、{dated_night}より{stop}、再開は{end_date}の朝です。",
    ),
    "long_stop_unsure": ("?……换轴承要{stop}好些天……是{dated_night}到 {end_date} 早晨吧……不太确定……",),
    "long_stop_corrected": ("换轴承的{stop}比{third}说的早一晚，实为{dated_night}起，至 {end_date} 早晨止。",),
    "stop_tonight": ("今天夜里仍然{stop}，轴承还没装好。", "工事が続いているため、今晩も{stop}。"),
    "drop": (
        "{throughput}在 {ago} 腰斩似的往下走，现在还是正常值的 {percent}%。万里无云，视宁度也没变，只能是仪器，请立即{report}。",
        "外面晴得不能再晴，可 {ago} 以后{throughput}就剩 {tenths} 成了，不见起色。别等了，{report}。",
        "异常记录：{ago}，{throughput}骤降，持续至今；已排除天气因素。处理意见：{report}。",
        "雲ひとつないのに、{ago}以降{throughput}が{percent}%のままです。装置側の問題なので{report}してください。",
        "We lost a big part of the {throughput} at about {ago} and it is still down, with no cloud in sight. Please {report}.",
    ),
    "drop_dialogue": (
        "?……{throughput}从 {ago} 就不太对……偏低……是不是有雾……\n湿度很低，没雾也没云，而且一直没回升。这是硬件，去{report}。",
        "?……那个，{ago} 曲线掉下去了……\n回来了吗？\n?……没有……天倒是晴的……\n那还等什么，{report}。",
    ),
    "drop_after_earthquake": (
        "?……{other_ago} 有震感……{throughput}跟着降了些……\n震的那点会自己好。可 {ago} 又多掉了一大块，那是另一回事。\n同意，后一次是仪器故障，{report}。",
    ),
    "earthquake": (
        "?……{ago} 地板抖了几秒……现在{throughput}比平常低……坏了吗……\n是地震的余波，一周左右自行消退，用不着{report}。",
        "地震速报：{ago}，本台有感。{throughput}暂时偏低属正常现象，仪器检查无异常。",
    ),
    "cloud_passed": (
        "{ago} {throughput}怎么塌了一块？\n?……是云……全天相机拍到了……过一阵就散了，数也回去了……",
        "查明了，{ago} 的{throughput}低谷由一团云造成，现已恢复，与仪器无关。",
    ),
    "wind": (
        "大风预警：{span}，望远镜不得朝向{range}之间。",
        "{range}那一面，{span}，{code_wind}。",
        "{span} 这段要注意……\n……{range}风速超标，那个扇区关闭。",
        "{range}の方向は{span}、風が強すぎて使えません。",
        "Gusts over the limit, {span}: the {range} sector is off limits.",
    ),
    "launch": (
        "{span} 空域管制（火箭发射），{range}一带高度 {altitude}° 以下关闭。",
        "ロケット打ち上げのため、{span}は{range}の高度{altitude}度以下が閉鎖されます。",
    ),
    "hill": (
        "{direction}侧山体的遮挡高度实测为 {altitude}°。",
        "朝{direction}看的时候，天顶距超过 {zenith} 度就撞山了。",
        "The ridge to the {direction} tops out at {altitude} degrees.",
    ),
    "hill_corrected": (
        "?……{direction}方的山，我印象里是 {number} 度……\n那是老黄历了，去年重测，{direction}方只到 {altitude} 度。",
    ),
    "thick_cloud": ("云图显示 {span} 有浓云压顶，信号会很弱，不是仪器的事。", "{span} 这段，{code_thick}。"),
    "alert": (
        "伽马暴余辉搜寻：中心 RA {ra} / Dec {dec}，候选 {size} 个，请于 {end_clock} 前拿下 {number} 个。",
        "急件，快速射电暴定位到 RA {ra} Dec {dec}。{size} 个宿主候选里拍成 {number} 个即可，过了 {end_clock} 无效。",
    ),
    "weather": (
        "气象台说 {span} {range}少云，对观测影响不大。",
        "?……{span}，{range}可能有点浮尘……应该还能拍……",
        "{span} 降水概率偏高，圆顶也许得关一阵。",
        "{span} 这段……\n……{range}飘点卷云而已，照常。",
        "{range}は{span}にもやが出そうですが、撮影は可能です。",
        "Light haze is forecast for the {range}, {span}; no action needed.",
    ),
    "weather_code": (
        "{range}那一面，{span}，{code_thin}。",
        "{span} 这段，{code_rain}。",
        "?……{span}……\n接着他的说，{range}，{code_thin}。",
    ),
    "grade": (
        "{dated_night}的天况预计马马虎虎。",
        "模式预报里{dated_night}偏差，深场别指望。",
        "?……{dated_night}好像会是个好天……",
        "The outlook for {dated_night} is middling.",
    ),
    "morse": ("?（敲着玩的）{morse}",),
    "temperature": ("{dated_night}有寒潮，体感零下 {figure} 度。", "{dated_night}の風速は{figure}キロ程度、問題なし。"),
    "neighbour": (
        "山下那台一米镜 {span} {stop}，别跟咱们的搞混了。",
        "兄弟台站的{camera} {when} 检修，他们的事，我们不受影响。",
        "The observatory next door has a {lamp} {span}. Nothing to do with us.",
    ),
    "motor": (
        "光谱仪的风扇有点吵，先观察，{throughput}目前正常。",
        "?……{camera}偶尔丢一帧……要是以后{throughput}掉了……也许是它……",
    ),
    "stop_rumour": ("小道消息称 {span} 会{stop}，未经证实。", "?……谁说的来着，{dated_night}要{stop}……没看到文件……"),
    "camera_chat": (
        "{when} 有个关于{camera}原理的讲座，线上，自愿参加。",
        "上个月{camera}的维修费报销了，单号 {ticket}。",
        "{lamp}的操作手册 {date} 起换新版，内容没大改。",
    ),
    "small_talk": ("{when} 有流星雨，想看的自己上屋顶。", "热水供应到 {clock} 为止。", "{dated}に差し入れが届きます。"),
}
_NAMES: Names = {
    "camera": {
        "zh": ("导星相机", "导星相机", "导星相机", "导星镜头"),
        "ja": ("ガイドカメラ", "ガイダーカメラ", "ガイダー"),
        "en": ("guider camera", "guider"),
    },
    "lamp": {
        "zh": ("平场灯测试", "平场灯与镜盖测试", "平场测试"),
        "ja": ("フラットランプのテスト", "フラット試験"),
        "en": ("flat-field lamp test", "flat lamp test"),
    },
    "report": {
        "zh": ("报修", "报修", "上报故障", "提单"),
        "ja": ("故障報告", "障害報告"),
        "en": ("report it", "raise a fault report"),
    },
    "stop": {"zh": ("停机", "停机", "停止观测"), "ja": ("停止", "観測休止"), "en": ("shutdown",)},
    "throughput": {
        "zh": ("吞吐量", "计数", "通光效率"),
        "ja": ("スループット", "カウント"),
        "en": ("throughput", "signal"),
    },
}

_OTHER_SENTENCES: Sentences = {
    "legend": (
        _LEGEND
        + "\n资产系统换了编号，以后照新的写。负责锁住星点、修正跟踪的那个探头叫「哨兵」（编号 T-09），它一被拆动，之后的曝光就都白费，直到有人「按铃」叫维修。往幕布上打光做校准叫「晒被子」（C 类），期间收不到星光，不必按铃。整台不工作叫「放羊」（X 类）。",
    ),
    "job": (
        "#{ticket}；对象 T-09；日期 {date}；时刻 {clock}；状态：已排定",
        "派工单 {ticket}：{when}，给{camera}做保健。",
        "{camera}约了 {when} 看大夫，看完得{report}。",
        "REQ-{ticket}, asset T-09, wrench time {dated}, status GO",
    ),
    "job_again": (
        "同步到总表：T-09，{elsewhere}。",
        "{camera}の診察は{when}です。",
        "{camera} has its appointment {when}.",
    ),
    "lamp_tests": (
        "C 类；{dated_night}；{count} 项；{windows}",
        "{night}又要{lamp}，{windows}。",
        "Class C bookings, {dated_night}: {windows}",
    ),
    "stop": ("X 类；{dated_night}；{windows}", "{span} 全体{stop}。"),
    "drop": ("{ago} 以后{throughput}打了 {tenths} 折，到这会儿还是，老天爷没责任，{report}。",),
}
_OTHER_NAMES: Names = {
    "camera": {"zh": ("哨兵", "T-09"), "ja": ("T-09",), "en": ("T-09",)},
    "lamp": {"zh": ("晒被子",), "ja": ("C枠",), "en": ("class C booking",)},
    "report": {"zh": ("按铃",), "ja": ("呼び鈴",), "en": ("ring the bell",)},
    "stop": {"zh": ("放羊",), "ja": ("X枠",), "en": ("class X",)},
    "throughput": {"zh": ("进账",), "ja": ("実入り",), "en": ("takings",)},
}

PHRASEBOOK = Phrasebook(
    _SENTENCES,
    _NAMES,
    speakers=("郑工", "小满", "高桥", "阿布", "Noor", "石头"),
    code_phrases=("鱼缸该换水了", "快递又丢了", "吉他断弦了", "窗帘掉了", "微波炉罢工", "仙人掌开花了"),
    emoticons=(
        "(^▽^)",
        "(×_×)",
        "(-.-)zz",
        "(ToT)",
        "(°ー°〃)",
        "(*´∀`)",
        "Σ(ﾟдﾟ)",
        "(ง •_•)ง",
        "QAQ",
        "(￣3￣)",
        "^_^;",
    ),
    asides=("（Wi-Fi 密码还是 8 个 6）", "（值班室 104 的灯没关）", "（欠我 15 块的记得还）", "（海拔 2635 米，喘）"),
    cipher_hints=("（密文，偏移量 {shift}）", "（钥匙同日期）", "（暗号文・鍵は{shift}）"),
    morse_signs=(("▲", "▼"), ("啾", "咕"), ("+", "="), ("di", "DA")),
    other_sentences=_OTHER_SENTENCES,
    other_names=_OTHER_NAMES,
)
