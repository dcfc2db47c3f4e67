"""What each LaTeX command and Unicode character is, as far as the grammar cares."""

_SMALL = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi"
_CAPITAL = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_VARIANTS = "omega varepsilon vartheta varphi varrho varsigma ell"
GREEK = frozenset(f"{_SMALL} {_CAPITAL} {_VARIANTS}".split())


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def table(**spellings: str) -> dict[str, str]:
    """The meaning of each spelling, from the spellings of each meaning."""
    return {spelling: meaning for meaning, listed in spellings.items() for spelling in listed.split()}


RELATIONS = table(
    **{
        "=": r"=",
        ":=": r":= \coloneqq \triangleq \equiv \doteq \defeq ≔ ≡",
        "=:": r"=: \eqqcolon",
        "<": r"< \lt",
        ">": r"> \gt",
        "<=": r"<= \le \leq \leqslant ≤",
        ">=": r">= \ge \geq \geqslant ≥",
        "!=": r"\ne \neq ≠",
        "approx": r"\approx \simeq \cong ≈",
        "propto": r"\propto \varpropto ∝",
        "~": r"\sim \thicksim ∼",
        "in": r"\in ∈",
        "notin": r"\notin ∉",
        "->": r"\to \rightarrow \longrightarrow →",
        "other": r"\mapsto \leftarrow \gets \subset \subseteq \perp \ll \gg \succ \succeq \prec \lesssim \asymp",
    }
)
SIGNS = table(
    **{
        "+": "+",
        "-": "- − –",
        "*": r"* \cdot \cdotp \ast · ⋅",
        "times": r"\times ×",
        "/": r"/ \div",
        "kron": r"\otimes ⊗",
        "star": r"\star",
        "bullet": r"\bullet",
        "...": r"... \ldots \dots \cdots \dotsc \dotsb \dotsm \vdots \ddots …",
        "inf": r"\infty ∞",
        "partial": r"\partial ∂",
        "nabla": r"\nabla ∇",
        "sum": r"\sum ∑",
        "prod": r"\prod ∏",
        "int": r"\int ∫",
        "iint": r"\iint \iiint",
        "top": r"\top \intercal ⊤",
        "'": r"' \prime ′",
        "|": r"| \vert",
        "given": r"\mid",
        "||": r"\| \Vert \parallel ‖",
        "choose": r"\choose",
        "over": r"\over",
        "gap": r"\quad \qquad",
        "newline": r"\\ \cr \newline",
        "implies": r"\Rightarrow \implies \Longrightarrow ⇒",
        "iff": r"\Leftrightarrow \iff \Longleftrightarrow ⇔",
        "and": r"\wedge \land ∧",
        "forall": r"\forall ∀",
        ":": r": \colon",
        **{sign: sign for sign in "^_!,;&."},
    }
)
OPENING = table(
    **{"(": "(", "[": r"[ \lbrack", "{": r"\{ \lbrace", "<": r"\langle ⟨", "|": r"\lvert", "‖": r"\lVert"},
    **{"⌊": r"\lfloor ⌊", "⌈": r"\lceil ⌈", "brace": "{"},
)
CLOSING = table(
    **{")": ")", "]": r"] \rbrack", "}": r"\} \rbrace", ">": r"\rangle ⟩", "|": r"\rvert", "‖": r"\rVert"},
    **{"⌋": r"\rfloor ⌋", "⌉": r"\rceil ⌉", "brace": "}"},
)
ACCENTS = table(bar=r"\bar \overline", hat=r"\hat \widehat", tilde=r"\tilde \widetilde", dot=r"\dot", check=r"\check")
TWO_PARTS = table(frac=r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac", binom=r"\binom \dbinom \tbinom")
STYLES = table(
    upright=r"\mathrm \operatorname \mathsf \mathit \mathtt \mathop \rm \sf",
    text=r"\text \textrm \textup \textit \textsf \texttt \textsc \textbf \textnormal \mbox \hbox \intertext",
    bold=r"\mathbf \boldsymbol \bm \pmb \vec \bf \mathbfit",
    cal=r"\mathcal \mathscr \cal",
    bb=r"\mathbb \mathbbm \mathds \Bbb",
)
SPACES = words(r"\, \; \: \> \enspace \thinspace \space ~") | {"\\ ", "\\\n"}
IGNORED = words(
    r"\! \displaystyle \textstyle \scriptstyle \limits \nolimits \nonumber \notag \boxed \qedhere \ensuremath \small "
    r"\mathstrut \strut \allowbreak \xspace \mathrel \mathbin \mathord \mathopen \mathclose \lefteqn \smash \middle "
    r"\big \Big \bigg \Bigg \bigm \Bigm \biggm \Biggm \hfill \hline \relax \substack"
)
IGNORED_WITH_ARGUMENT = words(r"\tag \phantom \hphantom \vphantom \hspace \vspace \color \textcolor")
OPERATOR_NAMES = words("log ln lg exp sin cos tan sinh cosh tanh arctan arcsin arccos det lim max min arg sup inf Pr")
# Names that people type with no command around them.
PLAIN_WORDS = words("Var var Cov cov tr Tr KL erf vec Exp Gam Bin Dir Cat Poi Ber Geo Uni NB IG NG BF SD sd abs")
