# Writes the metadat sets that report one of our forms to FOLDER, with metafor's answer for each.
# Usage: Rscript metadat.R FOLDER
#
# Left out: sets with a row for each arm or patient, incidence rates, reliabilities, diagnostic
# tables, single means, matrices and lists, and copies of another set.
suppressMessages(library(metafor))
folder <- commandArgs(trailingOnly = TRUE)[1]

odds <- function(a, n1, c, n2) escalc("OR", ai = a, n1i = n1, ci = c, n2i = n2)
cells <- function(a, b, c, d) odds(a, a + b, c, c + d)
smd <- function(m1, s1, n1, m2, s2, n2) {
  escalc("SMD", m1i = m1, sd1i = s1, n1i = n1, m2i = m2, sd2i = s2, n2i = n2)
}
smd_or_odds <- function(g, or) {
  given(ifelse(is.na(g$yi), or$yi * sqrt(3) / pi, g$yi), ifelse(is.na(g$yi), or$vi * 3 / pi^2, g$vi))
}
fisher <- function(r, n) escalc("ZCOR", ri = r, ni = n)
logit <- function(x, n) escalc("PLO", xi = x, ni = n)
given <- function(y, v) list(yi = y, vi = v)

# `by` names the sample, where rows share participants or are arms of one trial.
# Such rows are combined as docs/methods/pooling.md describes.
# `several` marks a set with outcomes side by side, of which the first is taken.
answer <- function(name, sizes, by = NULL, several = FALSE) {
  data <- get(paste0("dat.", name))
  write.csv(data, file.path(folder, paste0(name, ".csv")), row.names = FALSE)
  sizes <- suppressWarnings(eval(substitute(sizes), data))
  by <- eval(substitute(by), data)
  known <- is.finite(sizes$yi + sizes$vi)
  sample <- factor((if (is.null(by)) seq_along(known) else by)[known])
  precision <- tapply(1 / sizes$vi[known], sample, mean)
  y <- tapply((sizes$yi / sizes$vi)[known], sample, mean) / precision
  fit <- suppressWarnings(rma(c(y), c(1 / precision), control = list(threshold = 1e-10, stepadj = 0.5, maxiter = 1000)))
  data.frame(name, several, samples = fit$k, estimate = c(fit$b), se = fit$se)
}

answers <- rbind(
  answer("anand1999", odds(ai, n1i, ci, n2i), paste(study, year)),
  answer("anker2025", given(total.logrr, total.se^2), several = TRUE),
  answer("assink2016", given(yi, vi), study),
  answer("axfors2021", odds(hcq_arm_event, hcq_arm_total, control_arm_event, control_arm_total)),
  answer("bakdash2021", given(es.z, vi.z), SampleID),
  answer("bangertdrowns2004", given(yi, vi)),
  answer("baskerville2012", given(smd, se^2)),
  answer("bassler2004", odds(Ee, Ne, Ec, Nc)),
  answer("bcg", cells(tpos, tneg, cpos, cneg)),
  answer("berkey1998", given(yi, vi), trial),
  answer("bornmann2007", odds(waward, wtotal, maward, mtotal)),
  answer("bourassa1996", cells(lh.le, lh.re, rh.le, rh.re), sample),
  answer("cannon2006", odds(ep1t, nt, ep1c, nc), several = TRUE),
  answer("chiarito2020", odds(p2y12.mi, p2y12.total, aspirin.mi, aspirin.total), several = TRUE),
  answer("cohen1981", fisher(ri, ni)),
  answer("collins1985a", odds(b.xti, nti, b.xci, nci), several = TRUE),
  answer("collins1985b", odds(pre.xti, pre.nti, pre.xci, pre.nci), several = TRUE),
  answer("craft2003", fisher(ri, ni), study),
  answer("crede2010", fisher(ri, ni), paste(studyid, sampleid)),
  answer("crisafulli2020", logit(cases, total)),
  answer("curtin2002", given(mean, SE^2)),
  answer("curtis1998", smd(m1i, sd1i, n1i, m2i, sd2i, n2i)),
  answer("damico2009", odds(xt, nt, xc, nc)),
  answer("debruin2009", logit(xi, ni)),
  answer("dorn2007", odds(x.a, n.a, x.p, n.p)),
  answer("dumouchel1994", given(log(or), (log(upper / lower) / 2 / qnorm(0.975))^2)),
  answer("egger2001", odds(ai, n1i, ci, n2i)),
  answer("feng2019", logit(depr, n)),
  answer("fine1993", odds(e1i, nei, c1i, nci), several = TRUE),
  answer("furukawa2003", smd(Me, Se, Ne, Mc, Sc, Nc)),
  answer("gibson2002", smd_or_odds(smd(m1i, sd1i, n1i, m2i, sd2i, n2i), cells(ai, bi, ci, di))),
  answer("graves2010", odds(ai, n1i, ci, n2i)),
  answer("greb2008", odds(Ee, Ne, Ec, Nc)),
  answer("greenland1992", given(b, SE^2)),
  answer("hackshaw1998", given(yi, vi)),
  answer("hahn2001", odds(ai, n1i, ci, n2i)),
  answer("hannum2020", logit(xi, ni)),
  answer("hartmannboyce2018", odds(x.nrt, n.nrt, x.ctrl, n.ctrl), study),
  answer("higgins2008", cells(resp.halo, fail.halo, resp.plac, fail.plac)),
  answer("hine1989", odds(ai, n1i, ci, n2i)),
  answer("ishak2007", given(y1i, v1i), several = TRUE),
  answer("kalaian1996", given(yi, vi), study),
  answer("karner2014", odds(tiotropium.exa, tiotropium.total, placebo.exa, placebo.total), several = TRUE),
  answer("knapp2017", given(yi, vi), study),
  answer("konstantopoulos2011", given(yi, vi)),
  answer("landenberger2005", cells(n.cbt.non, n.cbt.rec, n.ctrl.non, n.ctrl.rec)),
  answer("laopaiboon2015", odds(ai, n1i, ci, n2i)),
  answer("lau1992", odds(ai, n1i, ci, n2i)),
  answer("lee2004", odds(ai, n1i, ci, n2i)),
  answer("lehmann2018", given(yi, vi)),
  answer("li2007", odds(ai, n1i, ci, n2i)),
  answer("linde2005", odds(ai, n1i, ci, n2i)),
  answer("mcdaniel1994", fisher(ri, ni)),
  answer("michael2013", smd(Brain_m, Brain_s, Brain_n, No_brain_m, No_brain_s, No_brain_n)),
  answer("molloy2014", fisher(ri, ni)),
  answer("moore1998", odds(Ee, Ne, Ec, Nc), paste(author, year)),
  answer("nakagawa2007", fisher(Correlation, SampleSize)),
  answer("nielweise2007", odds(ai, n1i, ci, n2i)),
  answer("nissen2007", odds(treat.infarction, treat.total, cont.infarction, cont.total), several = TRUE),
  answer("normand1999", smd(m1i, sd1i, n1i, m2i, sd2i, n2i)),
  answer("poole2003", smd(Me, Se, Ne, Mc, Sc, Nc)),
  answer("pritz1997", logit(xi, ni)),
  answer("quan2000", odds(Ee, Ne, Ec, Nc)),
  answer("raudenbush1985", given(yi, vi)),
  answer("riley2003", given(yi, vi), study),
  answer("spooner2002", smd(Me, Se, Ne, Mc, Sc, Nc)),
  answer("steurer2006", given(lnHR, selnHR^2)),
  answer("tannersmith2016", given(yi, vi), studyid),
  answer("thompson1999", given(logOR, varlogOR)),
  answer("vanhowe1999", cells(non.pos, non.neg, cir.pos, cir.neg)),
  answer("viechtbauer2021", odds(xTi, nTi, xCi, nCi)),
  answer("white2020", fisher(r, n), study_id),
  answer("yusuf1985", odds(ai, n1i, ci, n2i), trial)
)
write.csv(answers, file.path(folder, "answers.txt"), row.names = FALSE)
