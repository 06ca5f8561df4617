"""The commands, in the order of the help. Their options are declared by `Ledger`'s methods."""

from evidence.cli import plot, report, serve, transfers, upkeep
from evidence.cli.parser import Command

_FORMS = """\
Give the numbers in any one form. "And 2" means the same for group 2.
Means
  two groups       --n1 --mean1 --sd1, and 2
  paired means     --design within --n --mean1 --sd1 --mean2 --sd2 --r
  one sample       --n --mean --sd [--null]
  pre-post         --n --mean-pre --sd-pre --mean-post [--sd-post] --r
    with control   --n1 --mean-pre1 --sd-pre1 --mean-post1 [--sd-post1],
                   and 2; --r
  medians          --n1 --median1, --q1-1 --q3-1 or --min1 --max1; and 2
Tests, each with its --design
  reported test    --stat [--n | --n1 --n2] [--direction]
  coefficient      --coefficient --se (or --stat) --sd --n
  eta squared      --eta-squared (or --partial-eta-squared) --n --direction
  exact p          --exact-p --n --direction
Counts
  two groups       --events1 --n1, and 2
  proportion       --events --n
Sizes and ratios
  correlation      --r --n
  estimate         --estimate --metric, with --se, --ci-low --ci-high or --n
  published ratio  --lr
Models
  two fits         --sse1 --sse2 (or --rsq1 --rsq2) --k1 --k2 --n
  tables           --anova, --data or --means, with --model1 and --model2"""
# The list of forms says all that there is to say of these.
_IN_FORMS = r"(mean|sd)_(pre|post)\d?|(median|q[13]_|min|max)\d"

_ALL = (
    Command("demo", [""], upkeep.demo),
    Command("init", ["--db lab.db"]),
    Command(
        "log",
        ['typeface --study "Exp 1" --stat "t(38) = 1.04" --design between'],
        more=_FORMS,
        unlisted=_IN_FORMS,
    ),
    Command(
        "calc",
        [
            '--stat "F(1, 36) = 7.97" --design between --n 40',
            "--r 0.39 --n 46 --prior-probability 0.2 --curve --explain",
        ],
        more=_FORMS,
        unlisted=_IN_FORMS,
    ),
    Command("anova", ["--anova table.txt", '--data rt.csv --model "rt ~ cue * load" --subject id']),
    Command(
        "import", ['studies.xlsx --effect priming --map n1="N primed" --dry-run'], transfers.import_
    ),
    Command("template", ["our-studies.xlsx"], transfers.template),
    Command(
        "report",
        ["brain-image", "brain-image --output brain-image.html", "--since 2026-09-01"],
        report.report,
    ),
    Command("combine", ["brain-image", "--lr 10 --lr 2"]),
    Command("replicate", ["brain-image", "typeface --prior 4", ""], report.replicate),
    Command(
        "meta",
        [
            "brain-image",
            "red-attraction-males --moderator preregistered",
            "brain-image --method dl --raw --role replication",
            "brain-image --output brain-image.docx",
        ],
        report.meta,
    ),
    Command("plan", ["--d 0.4", "brain-image --d 0.2 --n 300"]),
    Command(
        "plot",
        ["brain-image", "brain-image --figure forest --output forest.pdf"],
        plot.plot,
        plot.FIGURES,
    ),
    Command("list", ["brain-image --role original"]),
    Command("show", ["3"]),
    Command("effect", ['typeface --positive "bold is recalled better" --smallest 4']),
    Command("amend", ['3 --sd1 0.71 --reason "misread from table 2"']),
    Command("retract", ['3 --reason "the conditions were mislabelled"']),
    Command("restore", ['3 --reason "the labels were right after all"']),
    Command("undo", ['7 --reason "the wrong sheet"']),
    Command("history", ["brain-image"]),
    Command(
        "register",
        ['typeface --study "Exp 2" --planned-n 120', "typeface --study RRR --plan plan.toml"],
    ),
    Command("registration", ["typeface --study RRR --output plan.html"], report.registration),
    Command("abandon", ['typeface --study "Exp 2" --reason "too few signed up"']),
    Command("drawer", ["typeface"]),
    Command("export", ["brain-image --table metafor --output brain-image.csv"], transfers.export),
    Command("check", [""], upkeep.check),
    Command("backup", ["before-review.db"]),
    Command("copy", ["postgresql://owner@db.example.org/lab --db lab.db"]),
    Command("merge", ["colleague.db --dry-run"], upkeep.merge),
    Command("serve", ["--open"], serve.serve, prints_json=False),
)
COMMANDS = {command.name: command for command in _ALL}
