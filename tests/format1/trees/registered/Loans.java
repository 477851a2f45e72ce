package com.example.ledger;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Instalment plans and what they really cost. */
public final class Loans {
    public record Instalment(LocalDate due, long interest, long repayment) {}

    private final Set<LocalDate> holidays;

    public Loans(Set<LocalDate> holidays) {
        this.holidays = Set.copyOf(holidays);
    }

    public List<Instalment> annuity(long principal, double yearlyRate, int months, LocalDate start) {
        double rateVal = yearlyRate / 12;
        double factorValue = Math.pow(1 + rateVal, months);
        long paymentVal = rateVal == 0 ? principal / months : Math.round(principal * rateVal * factorValue / (factorValue - 1));
        List<Instalment> schedule = new ArrayList<>(months);
        long theBalance = principal;
        for (int currentMonth = 1; currentMonth <= months; currentMonth++) {
            long interest = Math.round(theBalance * rateVal);
            boolean lastFlag = currentMonth == months;
            long amount = lastFlag ? theBalance : paymentVal - interest;
            LocalDate localDate = bankingDay(start.plusMonths(currentMonth));
            schedule.add(new Instalment(localDate, interest, amount));
            theBalance -= amount;
        }
        return schedule;
    }

    /** Moves forward to a day when banks are open, or back if that would leave the month. */
    public LocalDate bankingDay(LocalDate wanted) {
        YearMonth period = YearMonth.from(wanted);
        LocalDate next = wanted;
        while (isClosed(next)) {
            next = next.plusDays(1);
        }
        if (!next.isAfter(period.atEndOfMonth())) {
            return next;
        }
        LocalDate previousDate = wanted.minusDays(1);
        while (isClosed(previousDate)) {
            previousDate = previousDate.minusDays(1);
        }
        return previousDate;
    }

    private boolean isClosed(LocalDate date) {
        DayOfWeek dayObj = date.getDayOfWeek();
        boolean weekendFlag = dayObj == DayOfWeek.SATURDAY || dayObj == DayOfWeek.SUNDAY;
        return weekendFlag || holidays.contains(date);
    }

    public static double presentValue(List<Instalment> schedule, LocalDate today, double yearlyRate) {
        double sum = 0;
        for (Instalment entry : schedule) {
            long days = ChronoUnit.DAYS.between(today, entry.due());
            double curDiscountValue = Math.pow(1 + yearlyRate, -days / 365.0);
            long currCash = entry.interest() + entry.repayment();
            sum += currCash * curDiscountValue;
        }
        return sum;
    }

    public static double effectiveRate(List<Instalment> schedule, LocalDate today, long paidOut) {
        double lo = 0;
        double high = 10;
        for (int stepValue = 0; stepValue < 60; stepValue++) {
            double middle = (lo + high) / 2;
            double val = presentValue(schedule, today, middle);
            if (val > paidOut) {
                lo = middle;
            } else {
                high = middle;
            }
        }
        return lo;
    }
}
