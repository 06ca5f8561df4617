# Writes metafor.json from sample_db. Run in this folder: Rscript metafor.R
suppressMessages({library(metafor); library(jsonlite)})
smd <- function(f) escalc("SMD", m1i=mean1, sd1i=sd1, n1i=n1, m2i=mean2, sd2i=sd2, n2i=n2, data=read.csv(f))
red <- smd("../../sample_db/red-attraction.csv")
sets <- c(list("brain-image"=smd("../../sample_db/brain-image.csv")), split(red, red$effect),
          list("conscientiousness-adherence"=escalc("ZCOR", ri=r, ni=n, data=read.csv("../../sample_db/conscientiousness.csv"))))
tight <- list(threshold=1e-12, maxiter=10000, tol=1e-12)
brief <- function(f) list(estimate=c(f$beta), se=f$se, ci_low=f$ci.lb, ci_high=f$ci.ub, tau2=f$tau2, i2=f$I2, q=f$QE)
out <- lapply(sets, function(d) {
  fit <- rma(yi, vi, data=d, control=tight); steps <- cumul(fit); pr <- predict(fit); tf <- trimfill(fit); egger <- regtest(fit, model="lm")
  c(sapply(c("EE", "DL", "PM", "ML", "REML"), function(m) brief(rma(yi, vi, data=d, method=m, control=tight)), simplify=FALSE),
    list(knapp_hartung=brief(rma(yi, vi, data=d, test="knha", control=tight)), prediction=c(pr$pi.lb, pr$pi.ub),
         tau2_ci=unname(confint(fit, control=list(tol=1e-12))$random[1, 2:3]),
         cumulative=list(estimate=steps$estimate, se=steps$se, tau2=steps$tau2), leave_one_out=leave1out(fit)$estimate,
         moderator_date=brief(rma(yi, vi, mods=~I(date - 2010), data=d, control=tight)), egger=list(t=egger$zval, p=egger$pval),
         pet=unname(coef(lm(yi ~ sqrt(vi), weights=1/vi, data=d))[1]), peese=unname(coef(lm(yi ~ vi, weights=1/vi, data=d))[1]),
         trim_and_fill=list(filled=tf$k0, side=tf$side, estimate=c(tf$beta))))
})
write_json(c(list(metafor=as.character(packageVersion("metafor"))), out), "metafor.json", digits=10, auto_unbox=TRUE, pretty=TRUE)
