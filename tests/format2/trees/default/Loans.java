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
        double rate = yearlyRate / 12;
        final double factor = Math.pow(1 + rate, months);
        long payment = rate == 0 ? principal / months : Math.round(principal * rate * factor / (factor - 1));
        List<Instalment> schedule = new ArrayList<>(months);
        long balance = principal;
        for (int month = 1; month <= months; ++month) {
            long interest = Math.round(balance * rate);
            boolean last = month == months;
            long balanceAmount = last ? balance : payment - interest;
            final LocalDate startDate = bankingDay(start.plusMonths(month));
            schedule.add(new Instalment(startDate, interest, balanceAmount));
            balance -= balanceAmount;
        }
        return schedule;
    }

    /** Moves forward to a day when banks are open, or back if that would leave the month. */
    public LocalDate bankingDay(LocalDate wanted) {
        YearMonth yearMonth = YearMonth.from(wanted);
        LocalDate next = wanted;
        while (this.isClosed(next)) {
            next = next.plusDays(1);
        }
        if (!next.isAfter(yearMonth.atEndOfMonth())) {
            return next;
        }
        LocalDate previous = wanted.minusDays(1);
        while (this.isClosed(previous)) {
            previous = previous.minusDays(1);
        }
        return previous;
    }

    private boolean isClosed(LocalDate date) {
        final DayOfWeek dow = date.getDayOfWeek();
        boolean weekend = (dow == DayOfWeek.SATURDAY) || (dow == DayOfWeek.SUNDAY);
        return weekend || holidays.contains(date);
    }

    public static double presentValue(List<Instalment> schedule, LocalDate today, double yearlyRate) {
        double total = 0;
        for (Instalment e : schedule) {
            final long days = ChronoUnit.DAYS.between(today, e.due());
            double discount = Math.pow(1 + yearlyRate, -days / 365.0);
            long cash = e.interest() + e.repayment();
            total += cash * discount;
        }
        return total;
    }

    public static double effectiveRate(List<Instalment> schedule, LocalDate today, long paidOut) {
        double low = 0;
        double high = 10;
        for (int step = 0; step < 60; ++step) {
            final double mid = (low + high) / 2;
            final double value = presentValue(schedule, today, mid);
            if (value > paidOut) {
                low = mid;
            } else {
                high = mid;
            }
        }
        return low;
    }
}
