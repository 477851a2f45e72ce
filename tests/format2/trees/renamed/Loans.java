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
        double v97 = yearlyRate / 12;
        double v5 = Math.pow(1 + v97, months);
        long v65 = v97 == 0 ? principal / months : Math.round(principal * v97 * v5 / (v5 - 1));
        final List<Instalment> v38 = new ArrayList<>(months);
        long v45 = principal;
        for (int v27 = 1; v27 <= months; ++v27) {
            final long v36 = Math.round(v45 * v97);
            final boolean v12 = v27 == months;
            long v32 = v12 ? v45 : v65 - v36;
            final LocalDate v68 = this.bankingDay(start.plusMonths(v27));
            v38.add(new Instalment(v68, v36, v32));
            v45 -= v32;
        }
        return v38;
    }

    /** Moves forward to a day when banks are open, or back if that would leave the month. */
    public LocalDate bankingDay(LocalDate wanted) {
        final YearMonth v77 = YearMonth.from(wanted);
        LocalDate v39 = wanted;
        while (this.isClosed(v39)) {
            v39 = v39.plusDays(1);
        }
        if (!v39.isAfter(v77.atEndOfMonth())) {
            return v39;
        }
        LocalDate v9 = wanted.minusDays(1);
        while (this.isClosed(v9)) {
            v9 = v9.minusDays(1);
        }
        return v9;
    }

    private boolean isClosed(LocalDate date) {
        final DayOfWeek v87 = date.getDayOfWeek();
        boolean v71 = (v87 == DayOfWeek.SATURDAY) || v87 == DayOfWeek.SUNDAY;
        return v71 || holidays.contains(date);
    }

    public static double presentValue(List<Instalment> schedule, LocalDate today, double yearlyRate) {
        double v55 = 0;
        for (Instalment v81 : schedule) {
            long v70 = ChronoUnit.DAYS.between(today, v81.due());
            double v66 = Math.pow(1 + yearlyRate, -v70 / 365.0);
            long v1 = v81.interest() + v81.repayment();
            v55 += v1 * v66;
        }
        return v55;
    }

    public static double effectiveRate(List<Instalment> schedule, LocalDate today, long paidOut) {
        double v51 = 0;
        double v85 = 10;
        for (int v78 = 0; v78 < 60; v78++) {
            final double v42 = (v51 + v85) / 2;
            double v41 = presentValue(schedule, today, v42);
            if (v41 > paidOut) {
                v51 = v42;
            } else {
                v85 = v42;
            }
        }
        return v51;
    }
}
