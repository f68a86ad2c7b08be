"""One script for all: traditional characters are folded into simplified ones, in a log and in the words sought."""

from __future__ import annotations

import re

# Pairs of a traditional character and its simplified form. Japanese shares many of the former, and is folded too.
PAIRS = (
    "並并乾干亂乱併并來来係系個个們们倫伦側侧備备傢家傳传儀仪兒儿內内兩两凈净凍冻凱凯別别則则剛刚劃划勁劲動动區区協协"
    "卻却厤历參参唸念問问啓启啟启單单嗎吗噹当嚇吓嚮向國国圓圆圖图報报場场塊块塵尘壓压壞坏實实寧宁寫写將将尋寻對对導导"
    "屆届屬属峯峰師师帶带幹干幾几廢废弔吊張张彆别彔录後后徑径從从復复徹彻應应捱挨換换搖摇搶抢摺折撐撑擋挡擔担據据擺摆"
    "攝摄數数斬斩斷断於于昇升時时晩晚暫暂曆历曉晓曏向會会朮术東东柵栅條条棟栋業业極极榦干樓楼標标樣样機机檢检檯台歐欧"
    "歷历氣气沒没況况淨净淩凌減减測测湯汤準准溫温溼湿滾滚滿满濕湿灣湾為为無无煩烦燈灯爲为爾尔狀状狹狭獨独現现瑪玛產产"
    "甯宁畢毕畫画異异當当發发盃杯確确碼码礙碍禮礼種种穀谷穩稳筆笔箇个糾纠約约紐纽紙纸級级終终組组結结給给統统經经綫线"
    "維维緊紧線线緣缘緩缓練练縫缝縮缩縴纤繫系繼继續续纔才纖纤罷罢羣群習习聞闻聯联聲声聽听脩修臺台與与舊旧萬万著着蓋盖"
    "蔘参處处號号術术衕同裏里補补裝装裡里製制複复襬摆覈核見见規规視视觀观觸触訂订計计記记設设許许証证試试話话該该誌志"
    "認认誤误說说調调請请講讲謠谣證证譜谱譟噪護护讀读變变讓让貳贰賴赖趕赶車车軌轨較较輪轮轉转迴回這这週周運运過过遠远"
    "遲迟還还邊边鄰邻釋释針针鈅钥銳锐銷销錄录錯错錶表鍋锅鍍镀鍼针鍾钟鏡镜鐘钟鑰钥長长門门閉闭開开間间閤合闇暗關关闢辟"
    "陞升陣阵陰阴陸陆隊队階阶際际隨随險险隻只雲云電电霧雾響响頂顶順顺須须預预頭头題题額额顯显風风颱台飄飘飛飞飯饭養养"
    "餘余馬马驅驱驟骤體体髮发鬚须麵面麼么麽么黃黄點点齣出"
)
SIMPLIFIED = str.maketrans(PAIRS[::2], PAIRS[1::2])


def words(*patterns: str) -> re.Pattern[str]:
    """Any of the patterns. Only Latin letters count as a word's, so that `\\b` also holds beside Chinese."""
    return re.compile("|".join(patterns).translate(SIMPLIFIED), re.ASCII)
