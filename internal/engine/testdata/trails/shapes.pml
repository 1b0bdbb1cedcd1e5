/* Each formula fails, and all but one have a listed shape. Those that come before one decide its numbers. */
byte x;
active proctype counter() { do :: x < 3 -> x++ :: x == 3 -> x = 1 od }

ltl counted1 { (<>(x != 0) && <>(x > 7)) }
ltl counted2 { ([](x == 0) || [](x < 2)) }
ltl counted3 { (! <>(x == 0) || [](x < 2)) }
ltl counted4 { ([]<>(x == 0) && []<>(x < 2)) }
ltl counted5 { (!<>[](x != 0) || []<>(x > 7)) }
ltl counted6 { []((x < 2) || (<>(x == 0) && <>(x < 7))) }
ltl counted7 { [](((x == 7) || <>(x < 7)) && ((x < 2) || <>(x > 7))) }
ltl known8 { (x > 7) }
ltl known9 { [](x < 2) }
ltl known10 { !<>(x == 2) }
ltl known11 { <>(x > 7) }
ltl known12 { ![](x < 7) }
ltl known13 { []<>(x == 0) }
ltl known14 { !<>[](x != 0) }
ltl known15 { <>[](x < 2) }
ltl known16 { ![]<>(x < 2) }
ltl known17 { ((x < 7) U (x > 7)) }
ltl known18 { !((x < 2) U (x == 2)) }
ltl known19 { []((x != 0) U (x == 0)) }
ltl known20 { ((x == 2) V (x < 2)) }
ltl known21 { ((x < 2) W (x == 7)) }
ltl known22 { ((x != 0) || <>(x > 7)) }
ltl known23 { ((x == 2) || [](x < 2)) }
ltl known24 { ((x != 0) || []<>(x == 0)) }
ltl known25 { ((x == 2) || <>[](x < 2)) }
ltl known26 { ((x == 2) || ((x < 7) U (x > 7))) }
ltl known27 { []((x < 2) || <>(x == 7)) }
ltl known28 { []((x < 2) || [](x == 2)) }
ltl known29 { []((x < 2) || !<>(x < 7)) }
ltl known30 { []((x < 2) || []<>(x == 7)) }
ltl known31 { []((x < 2) || <>[](x == 7)) }
ltl known32 { []((x < 2) || ((x < 7) U (x > 7))) }
ltl known33 { []((x < 2) || ((x == 2) W (x == 7))) }
ltl known34 { (! <>(x == 2) || <>(x == 7)) }
ltl known35 { (! <>(x == 2) || <>[](x < 2)) }
ltl known36 { (! <>(x == 2) || ((x < 7) U (x > 7))) }
ltl known37 { (![](x < 7) || <>(x > 7)) }
ltl known38 { (![](x < 7) || [](x < 2)) }
ltl known39 { (<>(x == 7) || <>(x > 7)) }
ltl known40 { ([](x < 7) && [](x < 2)) }
ltl known41 { ([](x < 2) && <>(x == 7)) }
ltl known42 { (<>(x > 7) && [](x < 7)) }
ltl known43 { (<>(x == 0) && <>[](x < 2)) }
ltl known44 { <>((x == 2) && <>(x == 7)) }
ltl known45 { !<>((x == 2) && <>(x < 2)) }
ltl known_until { !(true U (x == 2)) }
ltl known_implies { []((x == 2) -> <>(x == 0)) }
ltl unlisted { []<>(x == 2) -> []<>(x == 0) }
ltl after_it { [](x != 3) }
