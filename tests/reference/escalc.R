# Writes escalc.json. Needs metafor 4.0 or later. Run in this folder: Rscript escalc.R
suppressMessages({library(metafor); library(jsonlite)})
case <- function(measure, fields, ...) {
  found <- escalc(measure, ...)
  list(measure=measure, fields=fields, yi=c(found$yi), vi=c(found$vi))
}
groups <- list(n1=12, mean1=5.5, sd1=1.1, n2=31, mean2=4.7, sd2=2.3)
paired <- list(design="within", n=17, mean1=5.5, sd1=1.1, mean2=4.7, sd2=1.6, r=0.62)
cases <- c(
  lapply(c("SMD", "MD"), case, groups, m1i=5.5, sd1i=1.1, n1i=12, m2i=4.7, sd2i=2.3, n2i=31),
  lapply(c("SMCC", "SMCRP"), case, paired, m1i=5.5, sd1i=1.1, m2i=4.7, sd2i=1.6, ni=17, ri=0.62),
  list(case("ZCOR", list(r=-0.46, n=95), ri=-0.46, ni=95),
       case("OR", list(events1=49, n1=615, events2=67, n2=624), ai=49, n1i=615, ci=67, n2i=624),
       case("OR", list(events1=12, n1=30, events2=0, n2=25), ai=12, n1i=30, ci=0, n2i=25)))
write_json(list(metafor=as.character(packageVersion("metafor")), cases=cases), "escalc.json",
           digits=12, auto_unbox=TRUE, pretty=TRUE)
