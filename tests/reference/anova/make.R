# Writes the other files in this folder: simulated data, its Type III analysis by car, and ANOVA
# tables as R prints them. Run `Rscript make.R` here. Made with R 4.2 and car 3.1.
suppressMessages(library(car))
options(contrasts = c("contr.sum", "contr.poly"))
set.seed(2004)

# Groups of 7, 9 and 5 people, measured at three doses under two cues.
people <- data.frame(id = 1:21, group = factor(rep(c("young", "middle", "old"), c(7, 9, 5))),
                     age = round(runif(21, 20, 80)))
cells <- expand.grid(cue = factor(c("valid", "invalid")), dose = c(0, 1, 4))
long <- merge(people, cells)
long$rt <- round(500 + rnorm(21, 0, 60)[long$id] + 30 * (long$cue == "invalid") + 8 * long$dose +
                 10 * as.integer(long$group) * long$dose + rnorm(nrow(long), 0, 40))
write.csv(long[sample(nrow(long)), ], "mixed.csv", row.names = FALSE)

wide <- matrix(long$rt, 21)
cells$dose <- factor(cells$dose)
type3 <- function(fit) suppressWarnings(
  summary(Anova(fit, idata = cells, idesign = ~ cue * dose, type = 3), multivariate = FALSE))
save <- function(analysis, file) {
  table <- unclass(analysis$univariate.tests)[-1, 1:5]
  colnames(table) <- c("ss", "df", "error_ss", "error_df", "f")
  write.csv(data.frame(term = rownames(table), table), file, row.names = FALSE)
}
mixed <- type3(lm(wide ~ group, people))
save(mixed, "mixed-type3.csv")
people$age <- people$age - mean(people$age)
save(type3(lm(wide ~ group + age, people)), "ancova-type3.csv")

long$id <- factor(long$id)
long$dose <- factor(long$dose)
capture.output(print(mixed), file = "car-repeated.txt")
capture.output(summary(aov(rt ~ group * cue * dose + Error(id / (cue * dose)), long)),
               file = "aov-strata.txt")
capture.output(anova(lm(len ~ supp * factor(dose), ToothGrowth)), file = "anova-lm.txt")
capture.output(summary(aov(len ~ supp * factor(dose), ToothGrowth)), file = "summary-aov.txt")
capture.output(Anova(lm(len ~ supp * factor(dose), ToothGrowth), type = 3), file = "car-type3.txt")
write.csv(anova(lm(len ~ supp * factor(dose), ToothGrowth)), "write-csv.csv")
