package com.example.planning;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Forecasts an account's balance from the payments that are expected. */
public final class CashFlow {
    private final NavigableMap<LocalDate, Long> movements = new TreeMap<>();
    private final Set<LocalDate> holidays = new HashSet<>();
    private long opening;
    private long overdraft;

    public CashFlow(long opening, long overdraft) {
        this.opening = opening;
        this.overdraft = overdraft;
    }

    public boolean isBankingDay(LocalDate date) {
        final DayOfWeek dateWeek = date.getDayOfWeek();
        final boolean weekend = dateWeek == DayOfWeek.SATURDAY || dateWeek == DayOfWeek.SUNDAY;
        return !weekend && !this.holidays.contains(date);
    }

    public void expect(LocalDate due, long cents) {
        LocalDate date = due;
        while (!this.isBankingDay(date)) {
            date = date.plusDays(1);
        }
        movements.merge(date, cents, Long::sum);
    }

    public void expectMonthly(LocalDate first, int months, long cents) {
        for (int index = 0; index < months; index++) {
            final LocalDate due = first.plusMonths(index);
            this.expect(due, cents);
        }
    }

    public void addHoliday(LocalDate date) {
        holidays.add(date);
        Long postponed = movements.remove(date);
        if (postponed != null) {
            expect(date, postponed);
        }
    }

    public long balanceOn(LocalDate date) {
        final Map<LocalDate, Long> earlier = movements.headMap(date, true);
        long balance = opening;
        for (final long amount : earlier.values()) {
            balance = Math.addExact(balance, amount);
        }
        return balance;
    }

    public Optional<LocalDate> firstShortage() {
        for (final LocalDate day : movements.keySet()) {
            long funds = balanceOn(day) + overdraft;
            if (funds < 0) {
                return Optional.of(day);
            }
        }
        return Optional.empty();
    }

    public long affordableOn(LocalDate date) {
        long lowest = balanceOn(date);
        Set<LocalDate> later = this.movements.tailMap(date).keySet();
        for (LocalDate day : later) {
            long current = this.balanceOn(day);
            lowest = Math.min(lowest, current);
        }
        return Math.max(0, lowest + this.overdraft);
    }

    public void settleUntil(LocalDate date) {
        final long closing = this.balanceOn(date);
        this.movements.headMap(date, true).clear();
        opening = closing;
    }
}
