# Writes dependent.json from sample_db. Run in this folder: Rscript dependent.R
# The papers of the red-attraction literature stand in for samples, or for clusters.
suppressMessages({library(metafor); library(clubSandwich); library(jsonlite)})
d <- escalc("SMD", m1i=mean1, sd1i=sd1, n1i=n1, m2i=mean2, sd2i=sd2, n2i=n2,
            data=read.csv("../../sample_db/red-attraction.csv"))
d$paper <- sub(" - .*", "", d$study); d$id <- seq_len(nrow(d)); d$age <- d$date - 2010
tight <- list(rel.tol=1e-10)

clustered <- function(...) rma.mv(yi, vi, random=~1 | paper/id, data=d, control=tight, ...)
mean <- rma.mv(yi, vi, random=~1 | paper/id, data=d,
               control=list(optimizer="optim", optmethod="Nelder-Mead", reltol=1e-14))
full <- clustered(mods=~effect * age)
ratio <- anova(clustered(mods=~effect * age, method="ML"), clustered(mods=~effect + age, method="ML"))
cells <- predict(full, newmods=cbind(c(0, 0, 1, 1), range(d$age), c(0, 0, range(d$age))))
centred <- clustered(mods=~scale(effect == "red-attraction-males") * scale(age))
P <- diag(1 / d$vi) - outer(1 / d$vi, 1 / d$vi) / sum(1 / d$vi)

robust_fit <- function(rho, mods=~1, tested=1) {
  V <- vcalc(vi, cluster=paper, obs=id, rho=rho, data=d)
  f <- rma.mv(yi, V, mods=mods, random=~1 | paper/id, data=d, control=tight)
  each <- coef_test(f, "CR2"); joint <- Wald_test(f, constrain_zero(tested), "CR2")
  list(estimate=each$beta, se=each$SE, df=each$df_Satt, p=each$p_Satt, variances=f$sigma2,
       joint_p=joint$p_val, q=f$QE)
}

# Trials with one to three arms, and one or two outcomes.
set.seed(2)
a <- subset(expand.grid(arm=1:3, outcome=1:2, trial=1:9), arm <= trial %% 3 + 1 & outcome <= trial %% 2 + 1)
a <- transform(a, n1=20 + 7 * arm + trial, n2=60 - 3 * trial, sd1=1, sd2=1,
               mean1=round(rnorm(9, 5.4, 0.4)[trial] + rnorm(nrow(a), 0, 0.25), 2), mean2=5 + outcome / 10)
sizes <- escalc("SMD", m1i=mean1, sd1i=sd1, n1i=n1, m2i=mean2, sd2i=sd2, n2i=n2, data=a)
sizes$id <- seq_len(nrow(a)); sizes$control <- 0
V <- vcalc(vi, cluster=trial, obs=outcome, grp1=arm, grp2=control, w1=n1, w2=n2, rho=0.6, data=sizes)
arms <- rma.mv(yi, V, random=~1 | trial/id, data=sizes, control=tight); tested <- coef_test(arms, "CR2")

write_json(list(
  metafor=as.character(packageVersion("metafor")),
  clubSandwich=as.character(packageVersion("clubSandwich")),
  mean=list(estimate=c(mean$beta), se=mean$se, variances=mean$sigma2,
            intervals=lapply(1:2, function(i)
              unname(confint(mean, sigma2=i, control=list(tol=1e-9))$random[1, 2:3])),
            i2=100 * mean$sigma2 / (sum(mean$sigma2) + (mean$k - 1) / sum(diag(P))),
            prediction=c(predict(mean)$pi.lb, predict(mean)$pi.ub),
            weights=unname(weights(mean, type="rowsum"))),
  interaction=list(estimate=c(full$beta), se=full$se, p=full$pval[4], log_lr=ratio$LRT / 2,
                   aicc=unname(ratio$fit.stats.r["AICc"] - ratio$fit.stats.f["AICc"]) / 2,
                   cells=cells$pred, cells_se=cells$se, main_p=centred$pval[2:3]),
  arms=list(data=as.list(a), fit=c(tested$beta, tested$SE, tested$df_Satt, arms$sigma2, arms$QE)),
  robust=list(`0`=robust_fit(0), `0.3`=robust_fit(0.3), `0.6`=robust_fit(0.6), `0.9`=robust_fit(0.9),
              interaction=robust_fit(0.6, ~effect * age, 4))
), "dependent.json", digits=I(8), auto_unbox=TRUE, pretty=TRUE)
