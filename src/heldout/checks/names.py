"""What a column's name suggests. A name only settles cases that the values leave open."""

import re
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Words:
    """A vocabulary. Scripts that do not part their words are matched by the end of a word."""

    spaced: str
    joined: str = ""

    def has(self, word: str) -> bool:
        return f" {word} " in f" {self.spaced} " or word.endswith(tuple(self.joined.split()))

    def within(self, name: str) -> bool:
        return any(map(self.has, words_of(name)))


KEY = Words("id ids uid uuid guid key identifier identifiant identificador kennung", "아이디 식별자")
NUMBERING = Words("# no nr num number nummer numero numéro número index idx code name", "번호 코드 番号 编号 编码")
SUBJECT = Words(
    "patient subject subj participant person individual respondent volunteer user customer client member account "
    "household family student pupil employee worker player speaker writer author driver donor animal machine "
    "device engine sensor vehicle store shop firm company school hospital clinic site session batch entity "
    "proband kunde person teilnehmer sujet paciente sujeto cliente usuario paziente",
    "환자 환자명 피험자 대상자 참가자 고객 고객명 회원 사용자 학생 직원 가구 매장 患者 被験者 顧客 用户 客户",
)
CATEGORY = Words(
    "category cat type kind class status state region country city town district area zone zip zipcode postcode "
    "postal brand colour color channel department industry sector occupation job grade level segment plan",
    "지역 유형 종류 분류 구분 등급 우편번호 类型 类别 地区",
)
MEASURE = Words("per at in of on with by to from since is has had n total count avg mean years months days new")
PERIOD = Words(
    "t time timestamp timestep period date day week month quarter step wave epoch era tick "
    "zeit periode période periodo período woche semaine semana monat mois mes tag jour dia día fecha datum",
    "시점 기간 회차 주차 일차 일자 날짜 연월 년월 분기 期間 时期 日期",
)
ORIGIN = Words(
    "birth born dob birthday birthdate birthyear yob built founded model manufacture manufactured construction vintage "
    "geburt geburtsdatum geburtstag geburtsjahr "
    "baujahr naissance nacimiento nascimento nascita",
    "생년월일 생일 생년 출생 출생일 출생년도 출생연도 연식 건축년도 生年月日 出生日期 生日",
)


@lru_cache(maxsize=64)
def words_of(name: str) -> tuple[str, ...]:
    """The lower-case words of a name written with spaces, punctuation or capitals."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\x00-\u024f])(?=[A-Za-z])", " ", name).casefold()
    words = re.findall(r"[^\W\d_]+|#", parted)
    if words and words[-1].endswith("id") and SUBJECT.has(words[-1][:-2]):
        words[-1:] = [words[-1][:-2], "id"]
    return tuple(words)


def says_key(name: str) -> bool:
    """As in "order_id" or "ID cliente"."""
    words = words_of(name)
    return bool(words) and (KEY.has(words[-1]) or words[0] == "id")


def says_subject(name: str) -> bool:
    """As in "patient" or "customer_no", but not "customer_age" or "orders_per_customer"."""
    words = [word for word in words_of(name) if not KEY.has(word)]
    if words and NUMBERING.has(words[-1]):
        last = words.pop()
        words += [last.removesuffix(ending) for ending in NUMBERING.joined.split() if last.endswith(ending)]
    words = [word for word in words if word]
    return bool(words) and SUBJECT.has(words[-1]) and not (CATEGORY.within(name) or MEASURE.within(name))


def says_period(name: str) -> bool:
    """As in "week" or "period_no", but not "time_on_site"."""
    words = [word for word in words_of(name) if not KEY.has(word) and not NUMBERING.has(word)]
    return bool(words) and all(map(PERIOD.has, words))
