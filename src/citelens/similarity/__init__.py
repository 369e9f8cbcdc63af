"""Find papers that are alike in a facet: their objective, their method or their result.

The rankers are evaluated by enumerated co-citation prediction (ECCP). Given the first paper of an
enumeration such as "[3, 7, 9]" and the sentence around it, a ranker must find the other papers.
"""
