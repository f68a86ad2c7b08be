"""The words by which a line's meaning is known, in Chinese, Japanese and English. They are sought in clean text."""

from __future__ import annotations

from .script import words

CLAUSE = "[^,。;!?]"  # a character that ends no clause

# What a line is about.
GUIDE_CAMERA = words(
    r"导[星引向](?:用?的?)(?:相机|镜|ccd|cmos|器|仪|系统|摄|cam)|引导相机|寻星相机|[动拆修调]1?一?下?导星",
    r"ガイダ|ガイド用?(?:カメラ|ccd|装置)|ガイディング|案内カメラ|guid(?:er|e|ing|e[ -]star)[ -]?(?:cam|ccd)|guider",
)
INSTRUMENT = words(
    r"相机|[光摄]谱仪|光纤|光栅|改正镜|探测器|制冷|杜瓦|仪器(?!组)|定位器|焦面|狭缝|准直|读出",
    r"カメラ|分光器|ファイバ|検出器|装置|回折格子",
    r"camera|spectro(?:graph|meter)|\bfib(?:re|er)|grating|corrector|detector|cryostat|dewar|positioner",
    r"instrument|\bccd",
)
WORK = words(
    r"(?<![晃震抖波自活移跳滚驱浮飘])动|拆|开工|还做|的活|[检维抢]修|修理|[更调]?换|调[整试校]|维护|保养|作业|施工",
    r"走线|抽真空",
    r"改造|重装|开盖|碰",
    r"作業|整備|点検|交換|調整|いじ|触|工事|メンテ",
    r"\b(?:work|job|swap|replac|re-?rout|servic|open|touch|adjust|pump|maint|repair|re-?align|re-?seat|remov"
    r"|tinker|interven)",
)
ENGINEERS = words(r"工程[组师队部]|技术组|维修组|工務|技術|エンジニア|engineer|technician|day crew")
CONSEQUENCE = words(
    r"废|效率|吞吐|通光|无效|[报提]了?单|無効|だめ|使え|使い物|効率|useless|worthless|junk|efficiency|throughput"
)
RESTATED = words(r"同[一1]|件事|再[念说写抄]|[一\d]遍|重复|提醒|通知|换算|时间|utc|念のため|remind|again|same")
ERRAND = words(r"来电|电话|到[站达场]|[上下]山")
DO_NOT_REPORT = words(
    r"(?<![前早])(?<!前[先都请])(?:别|勿|不[必用要]|无[需须])[再去]?(?:报|提单)(?![早晚错重]|[两2][遍次回])",
    r"報告[はの]?(?:不要|必要はな|しないで)",
    r"(?:not|n't|no need to) (?:report|file)(?! (?:it )?(?:before|early|until))|no (?:report|ticket) (?:is )?needed",
)
REPORT_THEN = words(
    rf"(?:到点|到时|届时|准时|按时|那个?(?:时间|时刻|点)|那一时刻){CLAUSE}{{0,8}}(?:报|提单)",
    rf"その(?:時刻|時間|時点){CLAUSE}{{0,12}}報告",
    rf"(?:report|raise){CLAUSE}{{0,24}}(?:at that (?:time|moment)|then|on the dot)",
)
LAMP_TEST = words(
    r"平场|镜盖|[定校]标灯|校准灯|定标|灯.{0,2}测试|灯测|弧光?灯|フラット|ランプ|[鏡ー]の?(?:蓋|カバー)|較正",
    r"校正(?:灯|光源)",
    r"\bflats?\b|flat-?field|\blamps?\b|(?:mirror|lens)[ -](?:cover|cap)|calibration",
)
TEST = words(LAMP_TEST.pattern, r"测试|[灯段]测|試験|テスト|\btest")
STOP = words(
    r"(?<![不没未别无])(?<!不[会用必需])(?<!不需要)(?:停[机止运摆观测工电用]|断电|暂停|歇业|趴窝|停用|封台"
    r"|关机)(?!し?[なま][いせ])",
    r"[都全要也还仍得会就是续天晚夜样旧]停(?![了车在]|下来)|整台.{0,3}停|停[着到至掉]|停望远镜|停\d",
    r"(?:不|无法|不能|没法|没有|取消)观测|观测取消|不开(?:机|工|张)|不工作|[,:]停[,。]",
    r"休止|運休|休業|止ま[りる]|止め[るま]|観測[はをも]?(?:でき[なま]|不可|中止|休|なし|ありません|しな|しません|お休)",
    r"観測[はをも]?(?:見合わ|行いません|行わない|行え[なま])",
    r"shut ?down|shut us|\bstop|offline|off-line|downtime|out of (?:service|action)|no observ|nothing on sky|outage",
    r"power (?:is |will be |goes )?(?:off|cut|out|down)|(?:telescope|we) (?:is|are|will be|goes|stays?) down",
    r"stand-?down|suspend",
)
DOME_SHUT = words(
    r"关(?:闭|上)?(?:圆顶|穹顶|天窗)|[圆穹]顶.{0,3}(?:关|不开)|封顶|关闭|不开顶|閉鎖|ドーム.{0,3}閉",
    r"\bclos(?:e[sd]?|ure|ing)\b(?! to\b| by\b)|\bshut\b",
)
IDLE = words(r"不能用|用不了|没有?数据|指望|没得拍|别排|不[用要]排|不开|使えま?[せな]|\bdown\b|unavailable|no data")
ROOF_SHUT = words("关顶")  # said of rain far more often than of work
UPKEEP = words(
    r"镀膜|液压|换油|变压器|[轨导][道轨]|[大检维抢]修|维护|保养|清洗|洗镜|更换|施工|吊车|发电机|检查|升级|年检",
    r"点検|交換|整備|蒸着|コーティング|メンテ|工事|洗浄|油圧|修理|保守",
    r"coating|alumini[sz]|hydraulic|transformer|\brails?\b|overhaul|\boil\b|maintenance|washing|crane|generator|repair",
    r"inspection|replac",
)
REPLACED = words(r"(?<!转)换(?![成算到句])|交換|取り?替|replac|\bswap")
RAIN = words(r"雨|降水|\brain|shower|drizzle|\bwet\b")
FOUL_WEATHER = words(
    RAIN.pattern,
    r"雪|雹|雷|雾|霧|湿度|结露|结冰|厚云|云.{0,3}厚|[沙浮扬]尘|冷空气|寒潮|\bsnow|storm|\bfog|humid|\bice\b|overcast",
    r"thick cloud",
)
WEATHER = words(
    FOUL_WEATHER.pattern,
    r"云|霾|晴|阴天|曇|霞|预报|予報|月[亮出落光]|视宁|温度|气温|気温|°[cf]|冷(?![却冻])|中规中矩",
    r"cloud|cirrus|haz[ey]|\bclear\b|forecast|\bmoon|\bseeing|temperature",
)
WIND = words(r"风(?![扇机险格景])|\bwind(?!ow)|\bgust|\bgale")
LAUNCH = words(r"火箭|发射|禁飞|空域|ロケット|打ち?上げ|発射|launch|rocket|range safety")
SECTOR_SHUT = words(
    r"关|避开|别[拍指排去碰]|不[能要可][拍看指用观]|拍不[了到]|封|禁|风限|超限|停|閉|避け|不可|でき[なま]",
    r"clos|shut|avoid|keep (?:away|out|off)|off.limits|limit|\bno\b|not\b",
)
HILL = words(r"山|挡|遮|地形|天顶距|稜線|尾根|丘|ridge|mountain|\bhill|terrain|horizon|\bpeak|\bmast\b|zenith|\bzd\b")
ALERT = words(
    r"\bra ?\d|\bdec ?[+-]\d|中微子|引力波|伽[马玛]|后续观测|截止|误差半径|个源|\bgrb|neutrino|deadline|follow-up"
)
ELSEWHERE = words(
    r"隔壁|[邻友兄别他][近家弟的]?(?:台|站|天文台|观测站)|[另别][一1的外]{0,2}[座个家]?(?:山|台|站|天文台)",
    r"其他台站|对面[山的那]|他们(?:那边|的事|家)|那家|山谷",
    r"山[下脚腰].{0,6}(?:镜|天文台|[台站]的)|[跟和与](?:我们|咱们?)的?(?:搞|弄)?混",
    r"[跟和与](?:我们|咱们?)(?:没有?关|无关|不[挨相])|不是(?:我们|咱们|本站)|隣の|お隣|よその|他の(?:観測所|天文台)",
    r"別の(?:山|観測所)",
    r"neighbou?r|next door|(?:other|another) (?:observatory|site|mountain|telescope)|across the valley|\bnot us\b",
    r"not ours",
)
UNAFFECTED = words(  # whatever the line tells of, observing goes on
    r"不(?:会)?(?:影响|耽误|妨?碍)(?:夜间|晚上|科学)?的?(?:观测|数据|望远镜|拍)|(?:观测|望远镜|数据)都?不受影响",
    r"[跟和与对](?:夜间|科学)?(?:观测|数据|望远镜)(?:无|没有?)(?:关|影响)|(?:本[台站]|我们|咱们)(?:这边)?照[常拍]",
    r"观测照[常旧]|照常观测",
    r"(?:観測|データ)(?:に|への)は?(?:影響|支障)[はも]?(?:な|ありま)",
    r"no (?:effect|impact) on|(?:not|n't) affect (?:observ|the (?:data|telescope))",
    r"(?:observing|telescope) is unaffected",
)
PAPERWORK = words(
    r"开个?.?会|[例短组]会|会议|培训|讲座|手册|说明书|文档|图纸|照片|打ち?合わ?せ|講習|マニュアル|説明書|写真",
    r"meeting|training|seminar|\bmanual\b|handbook|\bphotos?\b",
)
OTHER_HOURS = words(r"其[余他它]|[之以此][前后外]|[前后]半夜|以外|以降|other|\brest of|before|after")
REPAIRED = words(
    r"已经?(?:报过?修|报过|处理)|已[^,。]{0,8}修[好复]|报过修?了|报修过|提过单|(?:報告|修理|対応)済",
    r"already (?:been )?(?:reported|fixed)",
)
AMENITY = words(  # what may stop or break while the telescope goes on
    r"宿舍|食堂|餐厅|厨房|厕所|电梯|班车|网络|网速|空调|暖气|热水|打印机|咖啡机|门禁|停车|山路|公路|值班室|办公室",
    r"宿舎|エレベータ|ネットワーク|プリンタ|道路|canteen|kitchen|dormitory|elevator|shuttle|wi-?fi|printer|\broad\b",
)
TELESCOPE = words(r"望远镜|望遠鏡|[整全]台|全[站山]|停机|[圆穹]顶|ドーム|观测|観測|数据|telescope|\bdome|observ")
DENIAL = words(r"不(?![过久少同])|没|未(?!明)|无|非|ない|ません|\b(?:no|not|never)\b|n't")
FALSE_ALARM = words(
    r"万一(?![^,。]{0,8}雨)|哪天|撑不[了住]|快不行|电机|制冷|冷却|不太?稳|不安定|声音不对|异响|有点飘|噪声|多留意|異音",
    r"sounds? (?:odd|wrong)",
    r"keep an eye",
)

# How sure it is.
RUMOUR = words(
    r"(?<!不是)(?:听说|听人|听(?!工程).{1,4}说|据说|据传|有人[说传讲提]|传[言闻说的]|谣|小道|风声|八卦|道听|听来"
    r"|随口|风闻"
    r"|别人说|没个?准信|没发话|通知还没)",
    r"[没未待][有经]?(?:人|被|得到|正式)?(?:确认|证实|核实)|[没未].{0,3}(?:正式)?(?:通知|工单)(?![你我])",
    r"[别不][太要]?(?:当真|信)|真假|谁[说讲传]的(?!\?)|[没未][看见收]{1,2}到?(?:文件|邮件|书面|公告)",
    r"来[源路]不明|[待没未]经?[查求]证|不知道?[准真对是]|[在还]考虑|[没未](?:最后|最终)?(?:敲定|定下|说定)|还没定",
    r"举个?例|比如|例如|假设|for example|決まって(?:い?ない|いません)|検討中",
    r"消息[称说指]|非正式|[尚暂还]无.{0,3}(?:通知|确认|工单)|[暂先]不[作算]数",
    r"噂|うわさ|らしい|未確認|と聞い|確認.{0,4}(?:ない|ません)|真に受け|という話|だそう|正式.{0,8}(?:ない|ません)",
    r"rumou?r|gossip|hearsay|(?:some(?:1|one|body)|they) (?:said|says?|mentioned|thinks)|i heard|word is|unconfirmed",
    r"(?:not|nobody has|n't)(?: been| yet)* confirmed|no (?:official|work order)|thinks that|supposedly|allegedly",
    r"\btalk of|nothing (?:official|in writing)|unofficial|apparently|reportedly",
)
PASSED_ON = words(r"听说|据说|らしい|だそう|と聞い")  # a rumour, unless a report is ordered on the strength of it
CONFIRMED = words(
    r"(?<![没未待不])(?<![没未][有经人被])(?:确认|证实|核实)(?:了|过了|属实)|已经?(?:正式)?(?:确认|证实)",
    r"是真的(?![吗么假])|正式通知(?:来|下|到)了|以(?:此|这个?|[本这]条)为准",
    r"確定し|確認(?:済|でき[たま]し?た?(?!せ)|が?取れ(?:た|まし))|(?:now|is|has been|have) confirmed|is true",
)
HEDGE = words(
    r"好像|似乎|貌似|可能[会要]?[停关]|记得(?![报提到在按不])|印象|可能不[对准]|不太?确定|说不[准好]|记不[清太得]",
    r"没记错|也许|或许|不一定[对准是]|我记的|拿不准|不敢[肯确保]",
    r"八成(?!左右)|多半|8成[排会要是]|大概率|是不是|应该是.{0,40}吧|[吧吗][?…]|\d[^,。]{0,12}…吧|\?|(?:[\d点半分动]|左右|前后)[,…]*吧",
    r"たぶん|多分|かも|かな|だっけ|気がし|と思[うい]|確か(?!め)|はず(?!っと)",
    r"\bi (?:think|guess|believe|seem)|maybe|perhaps|probably|not sure|if i (?:remember|recall)|\bmight\b",
    r"^(?:[^:]*: )?if (?!it rains)",
)
IF = words(
    r"如果|假如|要是|(?<![般宛])若|倘|万一|一旦|的话|只要|遇到?雨|逢雨|如[遇有]|哪天|一[掉降跌](?!截)",
    r"[掉降跌]了?(?:就|立[刻即]|马上|赶紧)[叫报提打]|もし|場合",
    r"なら(?![なず])|[っれいちし]たら|れば",
    r"\bif\b|\bin case|\bunless|\bshould (?:it|the)|\bwhen(?:ever)?\b",
)

TRAILS_OFF = words(r"…[^…]+…")
SLIGHT_DOUBT = words(r"大概|应该|可能|保证|我.{0,3}记|记错|吧")  # it counts only in speech that trails off

# How one line changes another.
MISTAKE = words(
    r"(?<![别勿要])[记说写看念抄搞弄传听讲][错岔反混串晚早]|瞎|(?<![别勿要].)错了|(?<![^ ,。?])错|不对(?!劲)",
    r"有误|[笔口]误|不符|[更纠订]正|間違|勘違|誤り|\bwrong|mistake",
)
CORRECTION = words(
    MISTAKE.pattern,
    r"勘误|为准|改[一1]下|改口|有变|变更|最新",
    r"修正|正しく|変更|ではなく|じゃなく",
    r"correct(?:ion|ed| time)|misre|change of plan|actually|update|instead|rather than",
    r"\bnot (?=\d|at |on )",
)
WRONG_BEFORE = words(
    r"不是|并非|而非|不在|[写记说念抄看]成了?|别[按信管看听理]|不要[按听]|(?<![别要勿莫])忘[掉了](?![发写贴交说讲提记])|划掉|辟谣|哪来",
    r"\bnot(?: at| on| from)? ?$|instead of|rather than|cross out|(?<!n't )(?<!not )forget|ignore|disregard|scratch",
)
WRONG_AFTER = words(
    r"不对|(?<!别)[是记说写弄搞]错|(?<!别.)错[了的]|^错$|有误|[笔口]误|误[传记]|不[准符]|不靠谱|不存在",
    r"不[算作]数?$|是旧|别[信管]|瞎|没这回事",
    r"^[^,]{0,6}(?:ではな|じゃな)|誤り|間違|(?:is|was) (?:wrong|untrue|a mistake|incorrect|false)",
)
PLANNED = words(
    r"原[定计来本先订]|本来|本[定应该]|[之先此]前|上次|当初|元々|もともと|original",
    r"(?:was|had been) (?:planned|due|set|sched)|\bsaid|\bwas:? ?$|(?<!通知)(?<!通知[上里])[说写记讲]的?是?$",
)
ONCE_PLANNED = words(r"原[定计来本先订]|本来|本[定应该]|当初|元々|もともと|originally")
THAN_PLANNED = words(r"比原|予定より|than (?:first |originally )?(?:planned|scheduled)")
THAT_JOB = words(r"那[1一]?[次回场个]|^的|^の")
NEW_BEFORE = words(
    r"(?:改|挪|移|调|推|拖|延|[推延][迟后期]|顺延|提[前早]|更正|变更?|调整|改期)(?:到了?|至|成了?|为|在)(?!utc)",
    r"换[成到]$|[改挪](?:$|(?=第2天|[次翌隔][日天]))",
    r"应[该当]?[是为]|而是|其实是|实际[是为]|正确的?(?:时间)?是|新的?时间|现在?[定是]|正しくは|→",
    r"(?:move[ds]?|postponed|pushed(?: back)?|put back|delayed|changed|rescheduled|brought forward|shifted|slip(?:s"
    r"|ped)?) (?:to|until)|should (?:be|read)|is now|now at|new time",
)
NEW_AFTER = words(r"^[^,。]{0,4}[にへ](?:変更|延期|ずれ|繰り|なり|なっ|前倒|移)|^.{0,3}才[对是动开]")
IS_RIGHT = words(r"^.{0,3}才对|^为准")
MOVED = words(r"改|挪|変更|\bmoved|\bchanged|reschedul|→")
LATER = words(
    r"(?<![不没未])(?<![不无没][用需会有])(?:推[迟后延]|(?<!顺)延[后期迟]|顺延)",
    r"[延拖][到至]|[后往][推移延挪]|[往向]后|押后",
    r"(?<![那当今明昨])(?!(?<=[说记写讲])[晚迟]了)[推挪延拖晚迟][了上个]?(?=[\d.]+个?半?多?(?:分|小时|钟头|天))",
    r"(?:[晚迟]到|[再多]等|加上?|[说记写讲]早了)(?=[\d.]+个?半?多?(?:分|小时|钟头))",
    r"遅[れらくい]|繰り?[下延]",
    r"後ろ|ずれ|ずら|先送",
    r"postpon|delay|(?:push|put|set|mov)(?:ed|es|s)?(?: it)? (?:back|off)|\blater\b",
    r"(?:hours?|minutes) (?:late|behind schedule)|\bslip|defer",
)
NO_SHIFT_BEFORE = words(
    r"(?:比(?:我们|咱们|这[边里]|[当本]地|utc)[早晚迟]|[别勿]提前)了?$"
)  # a zone's offset, or advice
NO_SHIFT_AFTER = words(r"通知|报|提单|[就都](?![是行好])|说|准备|打招呼| (?:ahead|behind)|(?: of)? notice")
PUT_OFF = words(r"推迟|延[后期]|顺延|暂缓|搁置|待定|另行通知|先送|保留に|未定|postponed|put off|deferred|on hold")
NO_NEW_TIME = words(r"[另待未]定|另行|再通知|再说|until further|no new")
EARLIER = words(
    r"(?<![别要能勿必用])提[前早](?!报|通知|说|打|准备|做|告)|[往向]前|前[移挪]",
    r"(?:(?!(?<=[说记写讲])早了)早[了上个]?|[说记写讲][晚迟]了)(?=[\d.]+个?半?多?(?:分|小时|钟头|天))|前倒|繰り?上",
    r"早[まめいく]",
    r"\bearlier|(?:brought|bring|moved?|pulled)(?: it)? (?:forward|up)|advanced|sooner",
)
CANCELLED = words(
    r"(?<![没未不])(?<![没未不][有会被是])(?<!观测)(?:取消|撤[销回了掉]|(?:(?<![^ 的次个回间排划])"
    r"|(?<=通知))作废|叫停|作罢|黄了|泡汤"
    r"|划掉)(?!观测)",
    r"不[再用会]?[来去]?(?:[动做搞弄修来换测停碰拆调]|进行|执行|实施|上山)(?:导星相机|机)?了|免了|删[除掉了]|拿掉了",
    r"(?:^|[事次]|作业|安排)没了|(?<!観測[はを])行(?:いません|わない)|実施し(?:ません|ない)|やらない(?!と)|やりません|無くな|なしに",
    r"(?:will not|won't|no longer) (?:be )?(?:touch|work on|servic|take place|go ahead)|\bno (?:guider|guide cam)",
    r"不会动|(?<![间字点撑])不动(?:[ ,。]|$)|来不了|没有安排|误传|辟谣",
    r"(?<!観測)(?<!観測[はを])中止(?!では|しな|しませ)|キャンセル|取り?[や止]め|取り消|なくな[りっ]まし?た|見送|撤回",
    r"(?<!not )(?<!not been )(?<!observing is )(?:cancel|called off|scrapped|withdrawn|scrubbed)",
    r"(?:job|work) (?:has been|was|is) dropped",
    r"(?<!power )\bis off\b(?![- ]l)|not (?:happen|going ahead)|won't happen|nothing is planned|untrue",
)
BACK_ON = words(
    r"照[常旧]|照原|恢复|还是要|仍然?要|又要|重新安排|予定[通ど]|復活|back on|reinstat|after all|as planned|goes ahead"
)
RAINED = words(
    r"(?<![没未不])(?<![没未][有])下(?:了|过|起了?)[一1场点小大阵些]{0,3}雨",
    r"(?<![没未不要会])(?<![没未][有])(?:下|落|降)雨[了啦]|(?:确实?|果然|真的?|的确|已经?)是?在?(?:下|有)了?降?雨",
    r"雨(?:真的?|确实|还是)?下(?:了|下来|成|得|个不停)",
    r"雨[がは]?降[りっ](?:まし)?た(?!ら|場合)|雨(?:でした|だった(?!ら|場合))|(?<!not )\brained|did rain",
    r"was (?:rain|wet)|we had rain",
)
STAYED_DRY = words(
    r"[没未]有?(?:下|降|落)?过?雨|雨[都也]?没(?!停)|不下雨了|滴雨未|降らなかった(?!ら|場合)|降りませんでした",
    r"(?:did not|didn't) rain",
    r"no rain fell|stayed dry|was dry",
)
IF_RAIN = words(
    rf"(?:{IF.pattern}|前提|[遇逢])[^。;]{{0,30}}?(?:{RAIN.pattern})",
    rf"(?:{RAIN.pattern})[^,。;]{{0,8}}?(?:{IF.pattern})|[一1]下雨|雨[就则便]",
)
WILL_RAIN = words(r"预报|可能|[会要]下|予報|forecast|\bmay\b|\bwill rain")
OTHERWISE = words(
    r"否则|不然|不下雨?|没有?下?雨|没下|无雨|晴|なければ|otherwise|\belse\b|if not|\bdry\b|(?:n't|not) rain"
)

# What carries no meaning of its own, and what points at the line before.
FILLER = words(
    r"^[^:\d]{1,16}:|左右|前后|上下|大[概约]|开始|结束|持续|动手|[对好做],|那[个次段]|就是|时间|预报|长期|意思",
    r"工程组|刚|通知",
    r"来电|也是|同样",
    r"[嗯呃啊吧呢哦的是在从到了说听]|[ぁ-ん]|\b(?:at|on|the|from|to|of|and|utc|local|it|is|for|until|yes|no)\b",
)
THAT = words(r"[那这][是个条]|それ|\bthat\b")
GOES_ON = words(THAT.pattern, r"^…|接[上着]|补[一1充]|刚才|那段|意思|就是|続き|つまり|\b(?:meaning|then)\b")
LINE_BELOW = words(r"下面|以下|下[一1]条|\bbelow\b")
LINE_ABOVE = words(r"[上前]面|以上|刚才|那[条个]|上の|\b(?:above|that)\b")
HOW_HIGH = words(r"多高|高さ|how high")

# How one time depends on another.
NTH = words(
    r"第(\d)|#(\d)|(\d)[段回番本つ]目|(?:no\.? ?|number |window |test |slot |block )(\d)\b(?![:/.]\d)",
    r"\b(\d)(?:st|nd|rd|th) ",
)
FIRST = words(r"[头首][一1]?[段场轮次个]|最初|最早")
LAST = words(r"最后|最晚|最終|末段|\b(?:last|final)\b(?! night)")
ITS_END = words(r"结束|完|收[工尾]|终|\bends?\b|finish|is over")
AFTER = words(ITS_END.pattern, r"后|隔|再过|\bafter|following")
ITS_START = words(
    r"(?:测试|段|平场灯?)的?(?:开始|开头|起点|一开始)|(?:テスト|試験)[のが]?(?:開始|始ま)",
    rf"(?:after|before) (?:the )?(?:start|beginning)|(?:after|before){CLAUSE}{{0,40}}(?:starts|begins)",
)
BEFORE = words(r"[之以]?前(?!后)| before")
THAN_BEFORE = words(r"比|较|[和跟与同照按以]|相对|\bthan\b|\bas\b|relative to|compared")
THAN_AFTER = words(r"^[^,。]{0,14}(?:より|と同|と比)")
THE_ONE_ABOVE = words(r"[上前]面|上文|[上前]1?一?[次回]|前回|上の|\b(?:above|previous)")
SAME_HOUR = words(
    r"同[一1样个]{0,2}的?(?:时间|时刻|钟点|点)|(?:时间|时刻|钟点)[^,。]{0,14}(?:相同|一样|不变)|同じ時[刻間]|同時刻",
    r"same (?:clock )?(?:time|hour)",
)

# How a span is written.
UNTIL = words(
    r"(?:[到至→-]|から|より|\b(?:to|until|till|through|thru))(?:[ ,…\"(]|大[概约]|约|次日|翌|about|around|the"
    r"|night of|utc|[\u4e00-\u9fff]{2}时间?|世界时)*$"
)
RESUMES_AFTER = words(
    r"^[^,。;]{0,8}?(?:恢复|结束|为止|复[机工测]|完工|交[还回]|(?<!不)开(?:[机。]|$)|回来|重[开启]|解除|まで|再開|復旧|復帰|終了)"
)
RESUMES_BEFORE = words(
    r"(?:恢复|结束)(?:时间|观测)?[仍还则定]?[是在于为:]+$|再開は$",
    r"(?:resum\w+|reopen\w*|back(?: on sky| up| online)?|ends?)(?: on| at| by| the| morning of)* $",
)
REOPENS = words(r"恢复|复[机工测]|开机|重[开启]|再開|復旧|resum|reopen|back on")
UNTIL_OR_FOR = words(r"[到至]|持续|历时|まで|\b(?:until|till|for)\b")
SINCE = words(r"起|开始|から|\b(?:from|starting|begins)\b")
NIGHTS = words(r"[晚夜]|night")
STILL = words(r"还在|仍[在然]|继续|依然|停[机止]中|\bstill|\bremains?")
LIKEWISE = words(
    r"也|再|还有|另|同样|一样|照旧|即|就是|换算|和|、|も|同じ|\b(?:too|also|again|and|same|that is|i\.e)\b"
)
ALL_NIGHT = words(r"[整全彻通][晚夜宵]|[一1]整?[晚夜宿]|終夜|一晩中|all night|whole night|rest of the night")

# A drop in throughput, and what the staff make of it.
_LIGHT = (
    r"吞吐|计数|效率|通量|通光|透过率|信号|流量|产出|曲线|光子|スループット|カウント|効率|感度|光量|throughput"
    r"|counts?\b|efficiency|signal|flux"
)
_FALLS = (
    r"掉|跌|降|只[剩有]|仅[为有剩]|剩|低|往下|下[滑去来]|少[了一]|弱|暗了|减|腰斩|砍|塌|[缩变][水差弱少]|不到|落ち|低下|下が|減"
    r"|半分|割|drop(?!s)|f[ae]ll|down|\blow|halved|\bs[au]nk|lost|only"
)
LIGHT, FALLS = words(_LIGHT), words(_FALLS)
FALL = words(
    rf"(?:{_LIGHT})[^。;]{{0,30}}?(?:{_FALLS})|(?:drop|fall|loss) (?:in|of) (?:{_LIGHT})|[突骤陡]降|[一1]大?截",
    r"台阶|急落|急減|[一1]段.{0,3}(?:落|下が)",
    r"(?:又|再|单独|另外).{0,6}(?:[掉跌降]|往下)|(?:#2|another|separate|sudden|further) (?:drop|step)|dropped again",
)
WILL = words(
    rf"[会将要]{CLAUSE}{{0,4}}(?:掉|跌|降|低|往下|下滑|变差)|到点|届时|到时|预告|预防针|那个时间点|\bwill\b",
    r"\bexpect|going to|予定|見込|その時刻",
)
HAPPENED = words(
    r"刚才|刚刚|昨|至今|到现在|[掉跌降低去下截]了|只剩|さっき|先ほど|まし?た|った|ちた|\bsince|\bago\b|dropped",
    r"fell|\bhas\b",
)
CALL = words(
    r"提个?单|(?:[开提报填]个?|提交)(?:工|故障|维修)单|报修|报故障|报障|上报|申报",
    r"[叫喊找请让催联系通知]{1,2}(?:工程|维修|白班|人)|打.{0,3}电话|电话.{0,3}打|走流程|按流程|单子?.{0,4}[提开]",
    r"(?:赶紧|马上|快|现在就?|立[刻即])报",
    r"故障報告|報告(?:し|を|す)|連絡(?:し|を|す)|チケット|起票|呼[んびべぶ]|電話[しをす]",
    r"\breport(?! (?:says|said))|ticket|call (?:the )?(?:engineer|day crew|some|it in|them)",
    r"make (?:the|that) call|raise it",
)
NO_CALL = words(
    r"(?:[别勿莫]|不[要用必需该准]|无[需须]|没必要|不需要)(?:[再次去乱急着先忙重复]{0,3}|给.{0,4})$|已经?$",
    r"(?:n't|not|never|no need to|no|already|needn't)(?: \w+){0,2} $|没人$|有人$|还没$",
)
NO_CALL_AFTER = words(r"^[^,。]{0,4}(?:误报|过了|[也都]?没用|不要|しないで|ないで|なくて|必要は?[なあ])|^ed\b")
HARDWARE = words(
    r"(?<!不)(?:是|属于)(?:硬件|机器|仪器|设备|故障)",
    r"(?<!不[是算])(?:硬件|机器|仪器|设备)的?(?:问题|故障|毛病|坏|掉|出|事|锅|原因)",
    r"(?:不是|不关|不怪|不赖|[别不]要?[怪赖]|并非|不在|怪不[到得了])老?(?:天|云)",
    r"[跟和与]天气?(?:没|无)|(?:解释|说明)不[了通]|不是[晃震]|[跟和与](?:晃动?|地震)(?:没|无|对不上)|[讲说]不通",
    r"无法解释|不能解释|ハード|装置の?(?:問題|故障|側)",
    r"機器[のがで](?:問題|故障|不具合|側|す)|(?:天[気候]|空|雲)の?(?:せい|問題)?(?:では|じゃ)[なあ]",
    r"説明(?:でき|がつか|つか)",
    r"hardware|(?:is|'s) the (?:instrument|machine)|not (?:the )?(?:weather|sky|cloud)",
    r"(?:cannot|can't|doesn't|does not) explain",
)
NOT_RECOVERED = words(
    r"[没未不][有再见能]{0,2}(?:回来|恢复|回升|回去|起来|上来|好转|起色|缓过来)|回不来|一直(?:很?低|这样|趴)",
    r"还是?(?:很?低|那样|趴)|戻[らっり](?:てい?|てき)?(?:な|ませ|ず)|回復(?:し|してい?)(?:な|ませ)|回復せず|まま",
    r"(?:not|n't|never)(?: yet)? (?:recover|come back|came back|return)|no recovery|still (?:down|low)",
    r"stayed (?:down|low)",
)
CLEAR_SKY = words(
    r"(?:云图|allsky|all-sky|全天相机|天上|天空|全天カメラ)[^,。]{0,8}(?:干净|没|黑|无云|晴|クリア|きれい"
    r"|真っ[暗黒]|clear|clean|black|dark|empty)",
    r"透明度.{0,3}(?:正常|好|稳|没)|星[点像].{0,2}(?:不胖|正常|很锐)|视宁度.{0,2}(?:稳|正常|好)|[没无]有?云|快晴",
    r"雲[はも]?(?:な[いく]|ありま)",
    r"sky (?:is|was) clear|clear sky|no cloud|not a cloud|cloudless",
)
RECOVERED = words(
    r"(?<![没未不])(?<![没未不][有再见])(?:回来了|恢复了|回升了|回去了|恢复正常|[又就已]经?(?:恢复|好了|正常))",
    r"修好了|戻(?:りまし|っ)た|回復し(?:まし)?た",
    r"(?<!not )(?<!n't )(?<!never )(?:came back|recovered|back to normal)",
)
HARMLESS = words(
    RECOVERED.pattern,
    REPAIRED.pattern,
    r"(?<![不没])(?<!没有)起了?雾|正常现象|(?<!不)是天的?(?:事|问题|原因|锅)",
    r"(?<!不)就?是(?:[薄厚卷高]?云|天气|雾)(?:[了的啊,。]|$)|有云.{0,3}[飘过]|云.{0,2}(?:飘|挡|路过)",
    r"不[用必](?:管|担心|处理|上来|叫|报|提)|别乱?[叫报]|(?:机器|仪器|设备|硬件)(?:本身)?(?:没|正常|是好)",
    r"不是(?:机器|仪器|硬件|故障)|慢慢.{0,2}[回恢缓升]",
    r"雲(?:のせい|でした|だった|が通)|問題(?:な|ありま)|心配(?:な|いり|ありま)|(?:was|just|only) (?:a )?cloud",
    r"nothing wrong|no need|not a fault",
)
APART = words(
    r"单独|另外|额外|自己|[又再][^,。]{0,6}(?:[掉跌降跳]|往下)|[突骤陡急][降落]|第2次|后[面来]那|さらに|別[にの]",
    r"もう[一1]",
    r"separate|another|again|further|sudden|#2",
)
QUAKE = words(r"(?<![没不无])(?<!没有)(?:晃|地震)|[震摇]了|[震摇]的|震[动感]|余震|揺れ|quake|tremor|shook|shak")
RULE = words(r"规矩|规[定则]|原则|[再才](?:能|去)?(?:提单|报修)|才[是算]|ルール|\brule\b|\bonly (?:report|file)")
SINCE_BEFORE = words(r"(?:从|自|起点[是在]|\bsince|\bfrom)[^,。]{0,8}$")
SINCE_AFTER = words(r"^[^,。]{0,5}(?:起|开始|から|以降|以来)")
QUESTION = words(
    r"\?|[吗么呢]$|是不是|要不要|该不该|会不会|(?:是|可能|应该)[^打]*吧…*$|该[^打]*了吧|(?:です|ます|でしょう)か"
)
