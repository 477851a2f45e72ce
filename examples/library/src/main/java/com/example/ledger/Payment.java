package com.example.ledger;

import java.time.LocalDate;

/** Money that reached the account. */
public record Payment(LocalDate booked, String payer, String reference, long cents) {}
