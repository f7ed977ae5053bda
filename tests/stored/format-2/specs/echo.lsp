task Echo(bit: Bool):
    emit(bit)
    emit(not bit)
